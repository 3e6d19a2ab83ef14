import { areaOf, type Box } from '../image/box';

/**
 * How many of a view's cells a close-up takes in: about 500 pixels squared, within the shares that suited SmolVLM.
 * It has not been measured on another family.
 */
export function windowCells(box: Box, cellCount: number): number {
  return Math.ceil(cellCount * Math.min(3 / 8, Math.max(3 / 32, 500 ** 2 / areaOf(box))));
}
