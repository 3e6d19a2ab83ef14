import { type Box, type Size, sizeOf, wholeBox } from '../src/image/box';
import type { KeptImage } from '../src/panel/conversation';
import type { Step } from '../src/trace';
import { html, type Html } from './html';

const COLOUR_COUNT = 4;
/** The long edge that a picture asks for. The style sheet shrinks it to fit, so an icon is shown as large as a photo. */
const NATURAL_EDGE = 1200;

/** An image that a page holds once, under an id, however many crops of it are shown. */
export interface PictureRef extends Size {
  id: string;
  name: string;
}

export const pictureOf = (image: KeptImage): PictureRef => ({ ...image, id: `picture-${image.hash}` });

export const colourOf = (stepIndex: number): string => `colour-${stepIndex % COLOUR_COUNT}`;

export function renderPictureData(pictures: (PictureRef & { url: string })[]): Html {
  const images = pictures.map(
    ({ id, url, width, height }) =>
      html`<image id="${id}" href="${url}" width="${width}" height="${height}" preserveAspectRatio="none" />`,
  );
  return html`<svg class="picture-data" aria-hidden="true"><defs>${images}</defs></svg>`;
}

export function renderCrop({ id }: PictureRef, box: Box, label: string): Html {
  const { width, height } = sizeOf(box);
  const scale = NATURAL_EDGE / Math.max(width, height);
  return html`<svg class="crop" role="img" aria-label="${label}" width="${width * scale}" height="${height * scale}" viewBox="${box[0]} ${box[1]} ${width} ${height}">
    <use href="#${id}" />
  </svg>`;
}

/** What the panel adds to a picture. */
export interface PictureControls {
  litStep?: number;
  underMarks?: Html;
  overMarks?: Html;
  inCaption?: Html;
}

/** The attributes that put an element of the overlay on a box. Shares keep lines and numbers the same size at any scale. */
export function placed(box: Box, picture: Size): Html {
  const { width, height } = sizeOf(box);
  const across = (x: number) => `${(100 * x) / picture.width}%`;
  const down = (y: number) => `${(100 * y) / picture.height}%`;
  return html`x="${across(box[0])}" y="${down(box[1])}" width="${across(width)}" height="${down(height)}"`;
}

/** The whole image, with each step's regions outlined under the step's number. */
export function renderPicture(picture: PictureRef, image: number, steps: Step[], controls?: PictureControls): Html {
  const marks = steps.map(({ regions }, index) => {
    const outlines = regions
      .filter((region) => region.image === image)
      .map(
        ({ box }) => html`<svg class="mark" ${placed(box, picture)}>
          <rect class="outline" width="100%" height="100%" />
          <rect class="tag" width="16" height="16" />
          <text x="8" y="12">${index + 1}</text>
        </svg>`,
      );
    const opens = html`data-step="${index}" data-action="zoom" tabindex="0" role="button" aria-label="Open the region of step ${index + 1}"`;
    return (
      outlines.length > 0 &&
      html`<g class="${colourOf(index)} ${controls?.litStep === index && 'lit'}" ${controls && opens}>${outlines}</g>`
    );
  });
  return html`<figure class="picture" data-image="${image}">
    <div class="frame">
      ${renderCrop(picture, wholeBox(picture), picture.name)}
      <svg class="marks" ${!controls && html`aria-hidden="true"`}><g>${controls?.underMarks}</g><g>${marks}</g>${controls?.overMarks}</svg>
    </div>
    <figcaption><span title="${picture.name}">${picture.name} · ${picture.width} × ${picture.height}</span>${controls?.inCaption}</figcaption>
  </figure>`;
}
