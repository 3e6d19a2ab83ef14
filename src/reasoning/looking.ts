import { centreOf, contains } from '../image/box';
import type { Token, View, Visual } from '../models/seam';
import type { Evidence, Region } from '../trace';
import type { Passage } from './chain';
import { type Inquiry, user } from './inquiry';
import type { LookStyle } from './options';
import { argMax } from './sampling';
import { selectPatches, selectWindow } from './selection';

export const MAX_LOOKS = 3;
const NEUTRAL_QUESTION = 'Describe the image.';

/** Something to put into the sequence, and the regions of the picture that it is. */
export interface Look extends Evidence {
  visual: Visual;
}

/**
 * Finds where a passage's attention fell, and makes that place ready to insert.
 * Gives nothing if all of the picture has been `seen`.
 */
export async function lookWhere(inquiry: Inquiry, passage: Passage, seen: Region[] = []): Promise<Look | undefined> {
  const maps = await attentionMaps(inquiry, passage);
  for (const { image, box } of seen) {
    inquiry.overviews[image].cells.forEach((cell, index) => {
      if (contains(box, centreOf(cell.box))) maps[image][index] = 0;
    });
  }
  const peaks = maps.map((map) => map[argMax(map)]);
  const image = argMax(peaks);
  if (peaks[image] === 0) return undefined;

  const [overview, weights] = [inquiry.overviews[image], maps[image]];
  const { insert } = inquiry.options;
  const cell = overview.cells[argMax(weights)].box;
  const focus = { image, point: centreOf(cell), cell };
  if (insert === 'zoom') {
    const map = { bounds: overview.box, cells: overview.cells.map(({ box }) => box), weights };
    const box = selectWindow(map, patchCountFor(inquiry, overview, 'window'));
    return { focus, regions: [{ image, box }], visual: await inquiry.see(inquiry.question.images[image], box) };
  }
  const visual = patchesOf(
    inquiry,
    overview,
    selectPatches(weights, patchCountFor(inquiry, overview, 'patches')),
    insert,
  );
  return { focus, regions: visual.cells.map(({ box }) => ({ image, box })), visual };
}

export function patchCountFor({ options }: Inquiry, view: View, kind: keyof View['lookSize']): number {
  return options.patchCount === 'auto' ? view.lookSize[kind] : options.patchCount;
}

export function patchesOf({ model }: Inquiry, view: View, indices: number[], insert: LookStyle['insert']): Visual {
  const cells = indices.map((index) => view.cells[index]);
  if (insert === 'patches') return model.frame(cells);
  return model.frame(cells.map((cell) => ({ ...cell, cached: { source: cell, shift: insert === 'kv-shift' } })));
}

async function attentionMaps(inquiry: Inquiry, passage: Passage): Promise<Float32Array[]> {
  const { overviews, random } = inquiry;
  const { attention } = inquiry.options;
  if (attention === 'random') return overviews.map(({ cells }) => Float32Array.from(cells, random));
  if (attention === 'signal') return overviews.map((view) => overCells(view, passage.context, passage.lastAttention));

  // Some cells draw attention whatever is asked. Dividing by a neutral question's map cancels them.
  using neutral = await inquiry.open(user(...overviews, NEUTRAL_QUESTION));
  return overviews.map((view) => {
    const baseline = overCells(view, neutral.tokens, neutral.prediction.attention);
    return overCells(view, passage.context, passage.meanAttention).map((weight, cell) => weight / baseline[cell]);
  });
}

/** A cell that was inserted again counts at its first place only. */
function overCells({ cells }: View, tokens: readonly Token[], attention: Float32Array): Float32Array {
  return Float32Array.from(cells, (cell) => attention[tokens.indexOf(cell)]);
}
