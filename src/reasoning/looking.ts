import { centreOf, contains } from '../image/box';
import type { View, Visual } from '../models/seam';
import type { Evidence, Region } from '../trace';
import type { Passage } from './chain';
import type { Inquiry } from './inquiry';
import { attentionMaps } from './maps';
import type { LookStyle } from './options';
import { argMax } from './sampling';
import { selectPatches, selectWindow } from './selection';

export const MAX_LOOKS = 3;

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
