import { areaOf, type Box, overlapArea, sizeOf } from '../../image/box';
import type { Trace } from '../../trace';

const boxesOf = ({ steps }: Trace): Box[] => steps.flatMap(({ regions }) => regions.map(({ box }) => box));

/** The first focus lies in a gold box grown by half a cell. */
export function pointsAt({ steps }: Trace, golds: Box[]): boolean {
  const focus = steps.find((step) => step.focus)?.focus;
  if (!focus) return false;
  const [[x, y], { width, height }] = [focus.point, sizeOf(focus.cell)];
  return golds.some(
    ([left, top, right, bottom]) =>
      x >= left - width / 2 && x <= right + width / 2 && y >= top - height / 2 && y <= bottom + height / 2,
  );
}

/** Some region holds 90% of a gold box. */
export function covers(trace: Trace, golds: Box[]): boolean {
  return golds.some((gold) => boxesOf(trace).some((box) => overlapArea(box, gold) >= 0.9 * areaOf(gold)));
}

/** The share of the image under at least one region. */
export function areaShare(trace: Trace): number {
  const boxes = boxesOf(trace);
  const spans = (axis: number) => {
    const edges = [...new Set(boxes.flatMap((box) => [box[axis], box[axis + 2]]))].sort((a, b) => a - b);
    return edges.slice(1).map((end, index) => [edges[index], end]);
  };
  const pieces = spans(0).flatMap(([left, right]) => spans(1).map(([top, bottom]): Box => [left, top, right, bottom]));
  const covered = pieces.filter((piece) => boxes.some((box) => overlapArea(box, piece) > 0));
  const [{ width, height }] = trace.images;
  return covered.reduce((sum, piece) => sum + areaOf(piece), 0) / (width * height);
}
