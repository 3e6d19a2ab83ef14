import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mixBlocks, quantiseBlocks, quantiseMixed, toFloat16 } from '../../src/onnx/quantise';

const INPUTS = 64;
const vector = fc
  .float32Array({ minLength: INPUTS, maxLength: INPUTS, min: -8, max: 8, noNaN: true })
  .map((values) => values.map((value) => Math.round(value * 1e4) / 1e4));
const matrices = fc.array(vector, { minLength: 1, maxLength: 70, size: 'max' });
const rowsOf = (rows) => ({
  outputs: rows.length,
  inputs: INPUTS,
  read: () => rows.map((row, index) => [row.slice(), index]),
});
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const mixed = (values, copy = values.slice()) => (mixBlocks(copy, INPUTS), copy);
const holds = (...property) => fc.assert(fc.property(...property), { seed: 5, numRuns: 30 });

test('mixing keeps dot products', () => {
  holds(vector, vector, (a, b) => Math.abs(dot(mixed(a), mixed(b)) - dot(a, b)) < 1e-3);
});

test('a mixed weight is within half a step, and no pair can saturate a processor without VNNI', () => {
  holds(matrices, (rows) => {
    const { values, scales } = quantiseMixed(rowsOf(rows), INPUTS);
    const at = (input, output) => values[input * rows.length + output];
    return rows.every((row, output) =>
      mixed(row).every(
        (weight, input) =>
          Math.abs(at(input, output) * scales[output] - weight) <= 0.501 * scales[output] &&
          Math.abs(at(input, output) + at(input ^ 1, output)) * 255 < 2 ** 15,
      ),
    );
  });
});

test('a weight in a block is within half a step', () => {
  holds(matrices, (rows) => {
    const { values, scales } = quantiseBlocks(rowsOf(rows), 32);
    return rows
      .flatMap((row) => [...row])
      .every((weight, at) => Math.abs((values[at] - 128) * scales[at >> 5] - weight) <= 0.501 * scales[at >> 5]);
  });
});

test('fp16 keeps its smallest value, and takes its largest for one that is too large', () => {
  expect([...toFloat16(Float32Array.of(1, -2.5, 2 ** -24, 65504, -1e9))]).toEqual([0x3c00, 0xc100, 1, 0x7bff, 0xfbff]);
});
