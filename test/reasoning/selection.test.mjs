import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areaOf, centreOf, gridBoxes, overlapArea } from '../../src/image/box';
import { argMax } from '../../src/reasoning/sampling';
import { selectPatches, selectWindow } from '../../src/reasoning/selection';

const weights = fc.float32Array({ minLength: 64, maxLength: 64, min: 0, max: 100, noNaN: true });
const counts = fc.integer({ min: 1, max: 100 });
const lengths = fc.integer({ min: 1, max: 5000 });

test('patches are the best cells, once each, in row-major order', () => {
  const property = fc.property(weights, counts, (map, count) => {
    const chosen = selectPatches(map, count);
    expect(chosen).toEqual([...new Set(chosen)].sort((a, b) => a - b));
    expect(chosen).toHaveLength(Math.min(count, 64));
    const rest = map.filter((_, index) => !chosen.includes(index));
    expect(Math.min(...chosen.map((index) => map[index]))).toBeGreaterThanOrEqual(Math.max(...rest));
  });
  fc.assert(property, { seed: 1 });
});

test("a window lies in the image, holds the peak, and has its cells' area to the pixel", () => {
  const property = fc.property(weights, counts, lengths, lengths, (map, count, width, height) => {
    const bounds = [0, 0, width, height];
    const cells = gridBoxes(bounds, { rows: 8, columns: 8 });
    const window = selectWindow({ bounds, cells, weights: map }, count);
    expect(window.every(Number.isInteger)).toBe(true);
    expect(areaOf(window)).toBeGreaterThan(0);
    expect(overlapArea(window, bounds)).toBe(areaOf(window));
    const [x, y] = centreOf(cells[argMax(map)]);
    expect(x >= window[0] && x <= window[2] && y >= window[1] && y <= window[3]).toBe(true);
    expect(Math.abs(areaOf(window) - (width * height * Math.min(count, 64)) / 64)).toBeLessThanOrEqual(width + height);
  });
  fc.assert(property, { seed: 1 });
});

test("a window leans towards the peak's strong neighbours", () => {
  const bounds = [0, 0, 800, 800];
  const map = new Float32Array(64).fill(1);
  [map[27], map[29]] = [10, 9];
  const window = selectWindow({ bounds, cells: gridBoxes(bounds, { rows: 8, columns: 8 }), weights: map }, 16);
  expect(overlapArea(window, [300, 300, 600, 400])).toBe(30_000);
});
