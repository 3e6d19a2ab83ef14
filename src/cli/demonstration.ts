import { writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { z } from 'zod';
import { InputError } from '../errors';
import { areaOf, overlapArea, wholeBox } from '../image/box';
import { type ImageFile, readImageFile } from '../image/file';
import type { Demonstration } from '../reasoning/question';
import { parseJson, readText } from '../text-file';
import { STAGES, type Trace } from '../trace';
import type { Engine } from '../worker/engine';

export const DEMO_HELP = 'Put this demonstration before the question (one-shot).';

const pixel = z.number().transform(Math.round);
const region = z.object({ image: z.int().nonnegative().default(0), box: z.tuple([pixel, pixel, pixel, pixel]) });
const schema = z.object({
  version: z.literal(1).optional(),
  images: z.array(z.string()).min(1),
  question: z.string().trim().min(1),
  steps: z.array(
    z.object({ text: z.string(), stage: z.enum(STAGES).optional(), regions: z.array(region).default([]) }),
  ),
  answer: z.union([z.string(), z.number().transform(String)]),
});

export async function demonstrationFrom(
  { demo: path, demoRegions }: { demo?: string; demoRegions?: string },
  engine: Engine,
): Promise<Demonstration<ImageFile> | undefined> {
  if (path === undefined) {
    if (demoRegions?.toLowerCase() === 'random')
      throw new InputError('--demo-regions random needs a demonstration. Add --demo FILE.');
    return undefined;
  }
  const refuse = (problem: string) => new InputError(`${path}: ${problem}. See "Demonstrations" in docs/methods.md.`);
  const { data, error } = schema.safeParse(getNodeValue(parseJson(readText(path), path)));
  if (!data)
    throw refuse(`${z.core.toDotPath(error.issues[0].path) || 'the file'} is wrong (${error.issues[0].message})`);

  const images = await Promise.all(data.images.map((image) => readImageFile(resolve(dirname(path), image))));
  const bounds = (await Promise.all(images.map((image) => engine.inspect(image)))).map(wholeBox);
  for (const { image, box } of data.steps.flatMap(({ regions }) => regions)) {
    const isInside = image < bounds.length && areaOf(box) > 0 && overlapArea(box, bounds[image]) === areaOf(box);
    if (!isInside) throw refuse(`the box ${box.join(',')} is not [left, top, right, bottom] within image ${image}`);
  }
  return { images, question: data.question, steps: data.steps, answer: data.answer };
}

/** The pictures are saved beside the file, so that it outlives the originals. */
export async function saveDemonstration(
  path: string,
  { question, steps, answer }: Trace,
  pngs: Uint8Array[],
): Promise<void> {
  const images = pngs.map((_, index) => `${basename(path, extname(path))}.image-${index}.png`);
  await Promise.all(pngs.map((png, index) => writeFile(join(dirname(path), images[index]), png)));
  const written = steps.filter(({ text }) => text).map(({ text, stage, regions }) => ({ text, stage, regions }));
  const demonstration: z.input<typeof schema> = { version: 1, images, question, steps: written, answer };
  await writeFile(path, `${JSON.stringify(demonstration, undefined, 2)}\n`);
}
