import { areaOf, centreOf, contains, overlapArea } from '../image/box';
import type { View, Visual } from '../models/seam';
import type { Evidence, HeatMap, Region } from '../trace';
import type { Passage } from './chain';
import type { Inquiry } from './inquiry';
import { attentionMaps } from './maps';
import type { LookStyle } from './options';
import { argMax } from './sampling';
import { selectPatches, selectWindow } from './selection';

export const MAX_LOOKS = 3;
/** Within a region that the person chose, a smaller window would only cut their choice up. */
const SMALLEST_WINDOW_PIXELS = 300 ** 2;

/** Something to put into the sequence, and the regions of the picture that it is. */
export interface Look extends Evidence {
  visual: Visual;
}

/**
 * Finds where a passage's attention fell, and makes that place ready to insert.
 * Gives nothing if all of the picture has been `seen`.
 */
export async function lookWhere(inquiry: Inquiry, passage: Passage, seen: Region[] = []): Promise<Look | undefined> {
  const { region } = inquiry.question;
  const maps = await attentionMaps(inquiry, passage);
  maps.forEach((map, image) => region && image !== region.image && map.fill(0));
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
  const heat = heatOf(inquiry.overviews, maps, peaks[image]);
  if (insert === 'zoom') {
    const map = { bounds: overview.box, cells: overview.cells.map(({ box }) => box), weights };
    const least = region && inquiry.options.patchCount === 'auto' ? SMALLEST_WINDOW_PIXELS / areaOf(cell) : 0;
    const box = selectWindow(map, Math.max(least, patchCountFor(inquiry, overview, 'window')), overview.needsSquares);
    const closeUp = await inquiry.see(inquiry.question.images[image], box);
    return { focus, heat, regions: [{ image, box: closeUp.box }], visual: closeUp };
  }
  const visual = patchesOf(
    inquiry,
    overview,
    selectPatches(weights, patchCountFor(inquiry, overview, 'patches')),
    insert,
  );
  return { focus, heat, regions: visual.cells.map(({ box }) => ({ image, box })), visual };
}

/** Makes a region that the person chose ready to insert, in the way that the method inserts its own. */
export async function lookAt(inquiry: Inquiry, region: Region): Promise<Look> {
  const { image, box } = region;
  const { insert } = inquiry.options;
  const overview = inquiry.overviews[image];
  if (insert === 'zoom' || overlapArea(box, overview.box) === 0) {
    const closeUp = await inquiry.see(inquiry.question.images[image], box);
    return { corrected: true, regions: [{ image, box: closeUp.box }], visual: closeUp };
  }
  const visual = patchesOf(inquiry, overview, patchesUnder(inquiry, overview, [region]), insert);
  return { corrected: true, regions: visual.cells.map((cell) => ({ image, box: cell.box })), visual };
}

/** The cells that the regions cover most, and at most as many as a look of the model's own would take. */
export function patchesUnder(inquiry: Inquiry, overview: View, regions: Region[]): number[] {
  const covered = Float32Array.from(overview.cells, (cell) =>
    Math.max(...regions.map(({ box }) => overlapArea(box, cell.box) / areaOf(cell.box))),
  );
  return selectPatches(covered, Math.min(patchCountFor(inquiry, overview, 'patches'), covered.filter(Boolean).length));
}

function heatOf(overviews: View[], maps: Float32Array[], peak: number): HeatMap[] {
  return overviews.map(({ box, grid }, image) => {
    const digits = Array.from(maps[image], (weight) => Math.round((15 * weight) / peak).toString(16)).join('');
    const rows = Array.from({ length: grid.rows }, (_, row) =>
      digits.slice(row * grid.columns, (row + 1) * grid.columns),
    );
    return { image, box, rows };
  });
}

export function patchCountFor({ options }: Inquiry, view: View, kind: keyof View['lookSize']): number {
  return options.patchCount === 'auto' ? view.lookSize[kind] : options.patchCount;
}

export function patchesOf({ model }: Inquiry, view: View, indices: number[], insert: LookStyle['insert']): Visual {
  const cells = indices.map((index) => view.cells[index]);
  if (insert === 'patches') return model.frame(cells);
  return model.frame(cells.map((cell) => ({ ...cell, cached: { source: cell, shift: insert === 'kv-shift' } })));
}
