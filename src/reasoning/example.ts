import { boxAround, sizeOf } from '../image/box';
import type { View, Visual } from '../models/seam';
import type { Region, Stage } from '../trace';
import type { Inquiry } from './inquiry';
import { patchesOf, patchesUnder } from './looking';
import type { LookStyle } from './options';
import type { Demonstration } from './question';
import type { Scene } from './scene';
import { selectPatches } from './selection';

/** A demonstration, encoded. A step's visuals come just before its text. */
export interface Example {
  overviews: View[];
  question: string;
  steps: { text: string; stage?: Stage; visuals: Visual[] }[];
  answer: string;
}

/** The steps that a method without stages would have written. */
export const plainSteps = ({ steps }: Example): Example['steps'] =>
  steps.filter(({ stage }) => stage !== 'summary' && stage !== 'conclusion');

export const linesOf = (steps: Example['steps']): string => steps.map(({ text }) => text).join('\n');

export async function encodeExample(
  inquiry: Inquiry,
  demonstration: Demonstration<Scene>,
  insert: LookStyle['insert'],
): Promise<Example> {
  const { images, question, answer } = demonstration;
  const overviews = await inquiry.seeWhole(images);
  const isRandom = inquiry.options.demoRegions === 'random';

  async function closeUp({ image, box }: Region): Promise<Visual> {
    const scene = images[image];
    const anywhere = (length: number) => inquiry.random() * length;
    const { width, height } = scene.picture;
    return inquiry.see(
      scene,
      isRandom ? boxAround([anywhere(width), anywhere(height)], sizeOf(box), scene.bounds) : box,
    );
  }

  function patches(overview: View, regions: Region[]): Visual {
    const given = patchesUnder(inquiry, overview, regions);
    const anywhere = () => selectPatches(Float32Array.from(overview.cells, inquiry.random), given.length);
    return patchesOf(inquiry, overview, isRandom ? anywhere() : given, insert);
  }

  const steps: Example['steps'] = [];
  for (const { text, stage, regions } of demonstration.steps) {
    const visuals: Visual[] = [];
    for (const [image, overview] of overviews.entries()) {
      const own = regions.filter((region) => region.image === image);
      if (insert === 'zoom') for (const region of own) visuals.push(await closeUp(region));
      else if (insert !== 'none' && own.length > 0) visuals.push(patches(overview, own));
    }
    steps.push({ text, stage, visuals });
  }
  return { overviews, question, steps, answer };
}
