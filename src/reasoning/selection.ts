import { areaOf, type Box, boxAround, centreOf, overlapArea, type Size, sizeOf } from '../image/box';
import { argMax } from './sampling';

/** A value for each cell of an image. */
export interface CellMap {
  bounds: Box;
  cells: Box[];
  weights: Float32Array;
}

/** The paper's Attention-driven Selection: the indices of the best cells, back in row-major order. */
export function selectPatches(weights: Float32Array, count: number): number[] {
  return [...weights.keys()]
    .sort((a, b) => weights[b] - weights[a])
    .slice(0, count)
    .sort((a, b) => a - b);
}

/** How many positions a window tries along each axis. */
const PLACEMENTS = 9;
/** Width over height. A close-up is stretched to a square, so none is far from one. */
const SHAPES = [1, 2, 1 / 2];

/** Of the windows that have the area of `cellCount` cells and hold the best cell, the one with the most weight. */
export function selectWindow({ bounds, cells, weights }: CellMap, cellCount: number, isSquare = false): Box {
  const area = areaOf(bounds) * Math.min(1, cellCount / cells.length);
  const peak = cells[argMax(weights)];
  const windows = (isSquare ? [1] : SHAPES).flatMap((shape) =>
    placements(peak, windowSize(area, shape, sizeOf(bounds)), bounds),
  );
  const weightIn = (window: Box) =>
    cells.reduce((sum, cell, index) => sum + (weights[index] * overlapArea(cell, window)) / areaOf(cell), 0);
  return windows[argMax(windows.map(weightIn))];
}

/** The most central comes first. The evidence may spill over its cell, so the peak stays half a cell from the edge. */
function placements(peak: Box, size: Size, bounds: Box): Box[] {
  const [x, y] = centreOf(peak);
  const reachX = Math.max(0, size.width / 2 - sizeOf(peak).width);
  const reachY = Math.max(0, size.height / 2 - sizeOf(peak).height);
  const offsets = Array.from({ length: PLACEMENTS }, (_, index) => (2 * index) / (PLACEMENTS - 1) - 1).sort(
    (a, b) => Math.abs(a) - Math.abs(b),
  );
  return offsets.flatMap((down) =>
    offsets.map((across) => boxAround([x + across * reachX, y + down * reachY], size, bounds)),
  );
}

/** As near to the shape as the image allows. */
function windowSize(area: number, shape: number, image: Size): Size {
  const width = Math.min(image.width, Math.max(Math.sqrt(area * shape), area / image.height));
  return { width, height: area / width };
}
