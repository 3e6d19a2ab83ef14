import { areaOf, type Box, boxHolding, centreOf, pixelsOf, type Point, sizeOf, wholeBox } from '../../src/image/box';
import { findAttempt, type KeptImage } from '../../src/panel/conversation';
import { html } from '../html';
import { pictureOf } from '../picture';
import { iconButton } from './controls';
import { type Actions, byId, dataAround, redraw } from './dom';
import { send } from './host';
import { accept, ARROWS } from './selecting';
import { state } from './state';

const ZOOM_STEP = 1.4;
const MAX_SCALE = 32;
const KEY_PIXELS = 60;
/** How long the view must rest before its pixels are fetched. */
const SETTLE_MS = 120;

interface Viewing {
  image: KeptImage;
  outlines: Box[];
  centre: Point;
  /** Screen pixels to a pixel of the image. */
  scale: number;
  /** The original pixels of what is in view, laid over the reduced picture. */
  detail?: { box: Box; url: string };
}

let viewing: Viewing | undefined;
let settling: number | undefined;

export const viewerMarkup = html`<dialog id="viewer" aria-label="Picture at full resolution">
  <div class="viewer-bar">
    <span id="viewer-title"></span>
    ${iconButton('zoomOut', 'zoom-out', 'Zoom Out')}${iconButton('zoomIn', 'zoom-in', 'Zoom In')}
    ${iconButton('useView', 'screen-full', 'Select What Is in View', html`id="use-view"`)}${iconButton('closeViewer', 'close', 'Close')}
  </div>
  <div id="canvas" tabindex="0" autofocus role="application" aria-label="Arrows pan. Plus and minus zoom."></div>
</dialog>`;

const dialog = () => document.getElementById('viewer') as HTMLDialogElement;
export const isViewerOpen = (): boolean => dialog().open;

const indexOf = ({ image }: Viewing) => state.conversation.images.findIndex(({ hash }) => hash === image.hash);

function scaleToFit(box: Box): number {
  const [{ clientWidth, clientHeight }, { width, height }] = [byId('canvas'), sizeOf(box)];
  return Math.min(MAX_SCALE, 0.92 * Math.min(clientWidth / width, clientHeight / height));
}

function boxInView({ centre: [x, y], scale }: Viewing): Box {
  const [across, down] = [byId('canvas').clientWidth, byId('canvas').clientHeight].map((length) => length / scale / 2);
  return [x - across, y - down, x + across, y + down];
}

function open(image: KeptImage, outlines: Box[]): void {
  dialog().showModal();
  const box = outlines.length > 0 ? boxHolding(outlines) : wholeBox(image);
  viewing = { image, outlines, centre: centreOf(box), scale: scaleToFit(box) };
  byId('use-view').hidden = indexOf(viewing) < 0;
  move([0, 0]);
}

/** Pans by screen pixels, and zooms about a point that is given from the canvas's centre. */
function move(pan: Point, zoom = 1, about: Point = [0, 0]): void {
  if (!viewing) return;
  const { image, centre, scale: before } = viewing;
  const scale = Math.min(MAX_SCALE, Math.max(Math.min(1, scaleToFit(wholeBox(image))), before * zoom));
  const along = (axis: number, length: number) =>
    Math.min(length, Math.max(0, centre[axis] + (pan[axis] + about[axis]) / before - about[axis] / scale));
  viewing = { ...viewing, scale, centre: [along(0, image.width), along(1, image.height)] };
  draw(viewing);
  const box = pixelsOf(boxInView(viewing), image);
  clearTimeout(settling);
  if (areaOf(box) > 0) settling = window.setTimeout(() => send({ type: 'picture', hash: image.hash, box }), SETTLE_MS);
}

function draw(shown: Viewing): void {
  const { image, outlines, detail, scale } = shown;
  const at = (box: Box) => html`x="${box[0]}" y="${box[1]}" width="${box[2] - box[0]}" height="${box[3] - box[1]}"`;
  const view = boxInView(shown);
  const { width, height } = sizeOf(view);
  byId('viewer-title').textContent = `${Math.round(100 * scale)}% · ${image.name}`;
  redraw(
    byId('canvas'),
    html`<svg aria-hidden="true" viewBox="${view[0]} ${view[1]} ${width} ${height}">
      <use href="#${pictureOf(image).id}" />
      <g>${detail && html`<image href="${detail.url}" ${at(detail.box)} preserveAspectRatio="none" />`}</g>
      ${outlines.map((box) => html`<rect ${at(box)} />`)}
    </svg>`,
  );
}

export function receiveDetail(hash: string, box: Box, url: string): void {
  if (viewing?.image.hash === hash) draw((viewing = { ...viewing, detail: { box, url } }));
}

export function watchViewer(): void {
  const canvas = byId('canvas');
  let last: PointerEvent | undefined;
  canvas.addEventListener('pointerdown', (down) => canvas.setPointerCapture((last = down).pointerId));
  canvas.addEventListener('pointermove', (event) => {
    if (last && canvas.hasPointerCapture(event.pointerId)) move([last.x - event.x, last.y - event.y]);
    last = event;
  });
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    const { x, y, width, height } = canvas.getBoundingClientRect();
    move([0, 0], ZOOM_STEP ** (-event.deltaY / 100), [event.x - x - width / 2, event.y - y - height / 2]);
  });
  dialog().addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    const arrow = ARROWS[key];
    if (arrow) move([arrow[0] * KEY_PIXELS, arrow[1] * KEY_PIXELS]);
    else if (/^[-+=]$/.test(key) && !ctrlKey && !metaKey) move([0, 0], key === '-' ? 1 / ZOOM_STEP : ZOOM_STEP);
  });
  window.addEventListener('resize', () => isViewerOpen() && move([0, 0]));
}

export const viewerActions: Actions = {
  zoom(target) {
    const [exchange, attempt] = findAttempt(state.conversation, dataAround(target, 'attempt')) ?? [];
    const regions = attempt?.trace?.steps[Number(dataAround(target, 'step'))].regions;
    if (!exchange || !regions) return;
    const image = Number(dataAround(target, 'image') ?? regions[0].image);
    open(
      exchange.images[image],
      regions.filter((region) => region.image === image).map(({ box }) => box),
    );
  },
  zoomImage: (target) => open(state.conversation.images[Number(dataAround(target, 'image'))], []),
  zoomIn: () => move([0, 0], ZOOM_STEP),
  zoomOut: () => move([0, 0], 1 / ZOOM_STEP),
  closeViewer: () => dialog().close(),
  useView() {
    const region = viewing && { image: indexOf(viewing), box: pixelsOf(boxInView(viewing), viewing.image) };
    dialog().close();
    if (region) accept(region);
  },
};
