import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areaOf, centreOf, gridBoxes, overlapArea, sizeOf } from '../../src/image/box';
import { spread } from '../../src/reasoning/maps';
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

test('a window is wide for evidence in a row, and tall for evidence in a column', () => {
  const bounds = [0, 0, 800, 800];
  const windowOver = (...warm) => {
    const map = Float32Array.from({ length: 64 }, (_, cell) => (warm.includes(cell) ? 9 + Number(cell === 27) : 0));
    return sizeOf(selectWindow({ bounds, cells: gridBoxes(bounds, { rows: 8, columns: 8 }), weights: map }, 8));
  };
  expect(windowOver(26, 27, 28, 29)).toEqual({ width: 400, height: 200 });
  expect(windowOver(19, 27, 35, 43)).toEqual({ width: 200, height: 400 });
});

test("spreading reaches a cell's eight neighbours, and never wraps around an edge", () => {
  const side = fc.integer({ min: 1, max: 20 });
  const property = fc.property(side, side, fc.nat(), (rows, columns, place) => {
    const hot = place % (rows * columns);
    const map = Float32Array.from({ length: rows * columns }, (_, cell) => Number(cell === hot));
    const isNear = (cell) =>
      Math.abs((cell % columns) - (hot % columns)) <= 1 &&
      Math.abs(Math.floor(cell / columns) - Math.floor(hot / columns)) <= 1;
    const spreadOut = spread(map, { rows, columns });
    expect([...spreadOut].map(Boolean)).toEqual([...map.keys()].map(isNear));
    expect(argMax(spreadOut)).toBe(hot);
  });
  fc.assert(property, { seed: 1 });
});
