import type { Grid, Size } from '../../image/box';
import type { Picture } from '../../image/picture';
import type { PixelConfig } from './config';

export type PatchPlace = [row: number, column: number];

/** As Python rounds. */
const roundToEven = (value: number) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

/** The publisher's choice of a size: near the picture's own, in whole cells, and scaled if there are too few or too many. */
export function cellGrid({ width, height }: Size, cellSize: number, fewest: number, most: number): Grid {
  const scaled = (count: number, round: (value: number) => number) => {
    const shrink = Math.sqrt((width * height) / (count * cellSize ** 2));
    return [height, width].map((length) => round(length / shrink / cellSize));
  };
  let cells = [height, width].map((length) => roundToEven(length / cellSize));
  if (cells[0] * cells[1] > most) cells = scaled(most, Math.floor);
  else if (cells[0] * cells[1] < fewest) cells = scaled(fewest, Math.ceil);
  // The publisher refuses a thin strip. Here it becomes one line of cells.
  const [rows, columns] = cells.map((count) => Math.min(Math.max(count, 1), most));
  return { rows, columns };
}

/** The tower's order: cell by cell, and within a cell patch by patch. */
export function patchPlaces({ rows, columns }: Grid, merge: number): PatchPlace[] {
  return Array.from({ length: rows * columns * merge ** 2 }, (_, index) => {
    const [cell, within] = [Math.floor(index / merge ** 2), index % merge ** 2];
    return [
      Math.floor(cell / columns) * merge + Math.floor(within / merge),
      (cell % columns) * merge + (within % merge),
    ];
  });
}

export const patchLength = ({ patchSize, frames }: PixelConfig): number => 3 * frames * patchSize ** 2;

/** Normalised pixels, a patch to a row, in the order of the patch embedding's weights. */
export function patchesOf({ rgb, width }: Picture, places: PatchPlace[], config: PixelConfig): Float32Array {
  const { patchSize, frames, mean, std } = config;
  const patches = new Float32Array(places.length * patchLength(config));
  let next = 0;
  for (const [row, column] of places) {
    for (let plane = 0; plane < 3 * frames; plane++) {
      const channel = Math.floor(plane / frames);
      for (let y = row * patchSize; y < (row + 1) * patchSize; y++) {
        for (let x = column * patchSize; x < (column + 1) * patchSize; x++) {
          patches[next++] = (rgb[(y * width + x) * 3 + channel] / 255 - mean[channel]) / std[channel];
        }
      }
    }
  }
  return patches;
}
