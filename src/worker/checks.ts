import { InputError } from '../errors';
import { pixelsOf } from '../image/box';
import type { Question } from '../reasoning/question';
import type { Region } from '../trace';
import type { ImageInfo } from './protocol';

const MAX_QUESTION_CHARACTERS = 20_000;
const MAX_IMAGES = 16;

export function checkImageCount(count: number): void {
  if (count > MAX_IMAGES) throw new InputError(`A question takes at most ${MAX_IMAGES} images. Choose fewer.`);
}

export function checkQuestion({ text, images }: Question<unknown>): void {
  if (!text.trim()) throw new InputError('The question is empty. Say what you want to know about the image.');
  if (text.length > MAX_QUESTION_CHARACTERS) {
    throw new InputError(
      `The question has ${text.length} characters; the limit is ${MAX_QUESTION_CHARACTERS}. Shorten it.`,
    );
  }
  if (images.length === 0) throw new InputError('There is no image to ask about. Choose one first.');
  checkImageCount(images.length);
}

/** Gives the question with its regions in whole pixels, and cut to their images. */
export function withinImages<Image>(question: Question<Image>, images: ImageInfo[]): Question<Image> {
  const { region, corrections } = question;
  return {
    ...question,
    region: region && within(region, images),
    corrections: corrections?.map((correction) => ({ ...correction, region: within(correction.region, images) })),
  };
}

function within({ image, box }: Region, images: ImageInfo[]): Region {
  const { name, width, height } = images[image];
  const [left, top, right, bottom] = box;
  const refusal = (cause: string) => new InputError(`The region ${box.join()} ${cause}`);
  if (!(left < right && top < bottom)) {
    throw refusal('is empty. Give its left, top, right and bottom edges, not its width and height.');
  }
  if (right <= 1 && bottom <= 1 && !box.every(Number.isInteger)) {
    throw refusal(`looks like shares of the image. Give it in pixels: ${name} has ${width} × ${height}.`);
  }
  const cut = pixelsOf(box, images[image]);
  if (cut[0] < cut[2] && cut[1] < cut[3]) return { image, box: cut };
  throw refusal(`lies outside ${name}, which has ${width} × ${height} pixels.`);
}
