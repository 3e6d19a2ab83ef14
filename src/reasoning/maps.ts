import type { Grid } from '../image/box';
import { contrastOfCells } from '../image/contrast';
import type { Token, View } from '../models/seam';
import type { Passage } from './chain';
import { type Inquiry, user } from './inquiry';

const NEUTRAL_QUESTION = 'Describe the image.';
/** The share of a cell's weight that each neighbour also gets, along each axis. */
const SPREAD = 0.25;
/** Keeps some weight everywhere, so that only a cell that has been seen is ruled out. */
const FLOOR = 1e-3;

/** For each image, how much each cell of its overview had to do with a passage. */
export async function attentionMaps(inquiry: Inquiry, passage: Passage): Promise<Float32Array[]> {
  const { overviews, random, question } = inquiry;
  const { attention } = inquiry.options;
  if (attention === 'random') return overviews.map(({ cells }) => Float32Array.from(cells, random));
  if (attention === 'signal') return overviews.map((view) => overCells(view, passage.context, passage.lastAttention));

  // Some cells draw attention whatever is asked. Taking away a neutral question's map cancels them.
  using neutral = await inquiry.open(user(...overviews, NEUTRAL_QUESTION));
  const maps = overviews.map(async (view, image) => {
    const baseline = overCells(view, neutral.tokens, neutral.prediction.attention);
    const excess = overCells(view, passage.context, passage.meanAttention).map((weight, cell) =>
      Math.max(weight - baseline[cell], FLOOR * weight),
    );
    const content = contentOf(await contrastOfCells(question.images[image].picture, view.box, view.grid));
    return spread(excess, view.grid).map((weight, cell) => weight * content[cell]);
  });
  return await Promise.all(maps);
}

/** A cell that was inserted again counts at its first place only. */
function overCells({ cells }: View, tokens: readonly Token[], attention: Float32Array): Float32Array {
  return Float32Array.from(cells, (cell) => attention[tokens.indexOf(cell)]);
}

/** Attention often misses by a cell, and a patch of warm cells means more than a lone hot one. */
export function spread(map: Float32Array, { rows, columns }: Grid): Float32Array {
  const along = (values: Float32Array, stride: number, length: number) =>
    values.map((value, cell) => {
      const place = Math.floor(cell / stride) % length;
      const [before, after] = [place > 0 ? values[cell - stride] : 0, place < length - 1 ? values[cell + stride] : 0];
      return value + SPREAD * (before + after);
    });
  return along(along(map, 1, columns), columns, rows);
}

/**
 * From near 0 for a blank cell to 1 for one with half the contrast of the picture's busy cells. A vision tower parks
 * what it has read in blank cells, so they draw attention and hold no evidence.
 */
function contentOf(contrast: Float32Array): Float32Array {
  const busy = contrast.toSorted()[Math.floor(0.9 * contrast.length)];
  const enough = Math.max(busy / 2, 1);
  return contrast.map((value) => Math.min(1, Math.max(value / enough, FLOOR)));
}
