/** [left, top, right, bottom] in pixels of the upright, full-size image. Right and bottom are exclusive. */
export type Box = [left: number, top: number, right: number, bottom: number];
export type Point = [x: number, y: number];

export interface Size {
  width: number;
  height: number;
}

export interface Grid {
  rows: number;
  columns: number;
}

export const wholeBox = ({ width, height }: Size): Box => [0, 0, width, height];

export const sizeOf = ([left, top, right, bottom]: Box): Size => ({ width: right - left, height: bottom - top });

export const areaOf = ([left, top, right, bottom]: Box): number => (right - left) * (bottom - top);

export const centreOf = ([left, top, right, bottom]: Box): Point => [(left + right) / 2, (top + bottom) / 2];

export const contains = ([left, top, right, bottom]: Box, [x, y]: Point): boolean =>
  x >= left && x < right && y >= top && y < bottom;

/** The smallest box that holds them all. */
export function boxHolding(boxes: Box[]): Box {
  const edges = (side: number) => boxes.map((box) => box[side]);
  return [Math.min(...edges(0)), Math.min(...edges(1)), Math.max(...edges(2)), Math.max(...edges(3))];
}

/** The whole pixels of an image that a box touches. It is empty if the box lies outside. */
export function pixelsOf([left, top, right, bottom]: Box, { width, height }: Size): Box {
  const within = (edge: number, length: number) => Math.min(Math.max(edge, 0), length);
  return [
    within(Math.floor(left), width),
    within(Math.floor(top), height),
    within(Math.ceil(right), width),
    within(Math.ceil(bottom), height),
  ];
}

export function overlapArea(a: Box, b: Box): number {
  const width = Math.min(a[2], b[2]) - Math.max(a[0], b[0]);
  const height = Math.min(a[3], b[3]) - Math.max(a[1], b[1]);
  return Math.max(width, 0) * Math.max(height, 0);
}

/** Cuts a box into a grid, in row-major order. Each cell holds at least one pixel, so a tiny image's cells overlap. */
export function gridBoxes([left, top, right, bottom]: Box, { rows, columns }: Grid): Box[] {
  const span = (start: number, end: number, index: number, count: number): [number, number] => {
    const edge = (at: number) => start + Math.floor(((end - start) * at) / count);
    return [edge(index), Math.max(edge(index + 1), edge(index) + 1)];
  };
  return Array.from({ length: rows * columns }, (_, index) => {
    const [cellLeft, cellRight] = span(left, right, index % columns, columns);
    const [cellTop, cellBottom] = span(top, bottom, Math.floor(index / columns), rows);
    return [cellLeft, cellTop, cellRight, cellBottom];
  });
}

/** A box of this size around a point, moved, and shrunk if it must be, to lie within the bounds. */
export function boxAround([x, y]: Point, size: Size, bounds: Box): Box {
  const span = (centre: number, wanted: number, start: number, end: number): [number, number] => {
    const length = Math.min(Math.max(Math.round(wanted), 1), end - start);
    const first = Math.min(Math.max(Math.round(centre - length / 2), start), end - length);
    return [first, first + length];
  };
  const [left, right] = span(x, size.width, bounds[0], bounds[2]);
  const [top, bottom] = span(y, size.height, bounds[1], bounds[3]);
  return [left, top, right, bottom];
}
