import {
  areaOf,
  type Box,
  boxAround,
  boxHolding,
  centreOf,
  pixelsOf,
  type Point,
  sizeOf,
  wholeBox,
} from '../../src/image/box';
import { findAttempt } from '../../src/panel/conversation';
import { describeRegion, type Region } from '../../src/trace';
import { type Actions, announce, byId, dataAround } from './dom';
import { send } from './host';
import { change, state } from './state';

/** A pointer that moves less than this has clicked. */
const DRAG_PIXELS = 5;
/** The share of the image that a key moves an edge by. */
const KEY_SHARE = 1 / 40;

export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The box corrects a step, or waits for the next question. */
export function accept(region: Region): void {
  const { correcting } = state;
  if (correcting) send({ type: 'correct', attempt: correcting.attempt, correction: { step: correcting.step, region } });
  else send({ type: 'typing', region });
  change({ selection: correcting ? undefined : region, correcting: undefined });
  byId('question').focus();
}

export function deselect(): void {
  change({ selection: undefined, correcting: undefined });
  byId('question').focus();
}

function offerBox(selection: Region): void {
  change({ selection });
  byId('selection').focus();
}

export function watchSelecting(stage: HTMLElement): void {
  stage.addEventListener('pointerdown', (down) => {
    const frame = (down.target as Element).closest('.frame');
    if (frame && down.button === 0) drag(stage, frame, down);
  });
  stage.addEventListener('keydown', (event) => {
    const [{ selection }, arrow] = [state, ARROWS[event.key]];
    if (!selection || event.target !== byId('selection') || (!arrow && event.key !== 'Enter')) return;
    event.preventDefault();
    if (arrow) nudge(selection, arrow, event.shiftKey);
    else accept(selection);
  });
}

function drag(stage: HTMLElement, frame: Element, down: PointerEvent): void {
  const image = Number(dataAround(frame, 'image'));
  const toImage = frame.querySelector<SVGSVGElement>('.crop')?.getScreenCTM()?.inverse();
  const pointOf = ({ clientX, clientY }: PointerEvent): Box => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toImage);
    return [x, y, x, y];
  };
  const ended = new AbortController();
  let selection: Region | undefined;
  const onMove = (move: PointerEvent) => {
    if (!move.buttons) return ended.abort();
    if (!selection && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < DRAG_PIXELS) return;
    // This also keeps the click at the end of the drag from opening a region.
    stage.setPointerCapture(down.pointerId);
    const box = pixelsOf(boxHolding([pointOf(down), pointOf(move)]), state.conversation.images[image]);
    change({ selection: (selection = { image, box }) });
  };
  const onEnd = () => {
    ended.abort();
    if (selection && areaOf(selection.box) > 0) accept(selection);
    else if (selection) change({ selection: undefined });
  };
  document.addEventListener('pointermove', onMove, ended);
  for (const type of ['pointerup', 'pointercancel']) document.addEventListener(type, onEnd, ended);
}

function nudge({ image, box }: Region, [across, down]: Point, resizes: boolean): void {
  const { images } = state.conversation;
  const [dx, dy] = [across * images[image].width, down * images[image].height].map((far) =>
    Math.round(far * KEY_SHARE),
  );
  const [{ width, height }, [x, y]] = [sizeOf(box), centreOf(box)];
  const moved = resizes
    ? boxAround([x + dx / 2, y + dy / 2], { width: width + dx, height: height + dy }, wholeBox(images[image]))
    : boxAround([x + dx, y + dy], { width, height }, wholeBox(images[image]));
  change({ selection: { image, box: moved } });
  announce(describeRegion({ image, box: moved }, images));
}

export const selectingActions: Actions = {
  deselect,
  select(target) {
    const image = Number(dataAround(target, 'image'));
    const { width, height } = state.conversation.images[image];
    offerBox({
      image,
      box: boxAround([width / 2, height / 2], { width: width / 2, height: height / 2 }, [0, 0, width, height]),
    });
  },
  correct(target) {
    const correcting = { attempt: dataAround(target, 'attempt') ?? '', step: Number(dataAround(target, 'step')) };
    const region = findAttempt(state.conversation, correcting.attempt)?.[1].trace?.steps[correcting.step].regions[0];
    if (!region) return;
    change({ correcting });
    offerBox(region);
  },
};
