import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areaOf, gridBoxes, overlapArea } from '../../src/image/box';

const grids = fc.record({ rows: fc.integer({ min: 1, max: 8 }), columns: fc.integer({ min: 1, max: 8 }) });
const boxes = (least) =>
  fc
    .tuple(fc.nat(99), fc.nat(99), fc.integer({ min: least, max: 999 }), fc.integer({ min: least, max: 999 }))
    .map(([left, top, width, height]) => [left, top, left + width, top + height]);

test("a grid's cells cover their box exactly once", () => {
  const property = fc.property(boxes(8), grids, (box, grid) => {
    const cells = gridBoxes(box, grid);
    expect(cells.reduce((sum, cell) => sum + overlapArea(cell, box), 0)).toBe(areaOf(box));
    expect(cells.every((cell, i) => cells.slice(0, i).every((other) => overlapArea(cell, other) === 0))).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test('even a one-pixel strip has only cells that lie in it and hold a pixel', () => {
  const property = fc.property(boxes(1), grids, (box, grid) =>
    gridBoxes(box, grid).every((cell) => areaOf(cell) > 0 && overlapArea(cell, box) === areaOf(cell)),
  );
  fc.assert(property, { seed: 1 });
});
