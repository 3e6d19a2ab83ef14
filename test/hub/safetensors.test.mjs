import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { InputError } from '../../src/errors';
import { SafetensorsFile } from '../../src/hub/safetensors';
import { scratchFolder } from '../support/cli.mjs';

const path = join(scratchFolder(afterAll), 'model.safetensors');

function fileOf(dtype, shape, data, entry = { dtype, shape, data_offsets: [0, data.byteLength] }) {
  const header = Buffer.from(JSON.stringify({ __metadata__: {}, w: entry }));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    Buffer.from(data.buffer),
  ]);
}

function read(bytes, use = (file) => file.readRows('w', 0, file.shape('w')[0])) {
  writeFileSync(path, bytes);
  const file = new SafetensorsFile(path);
  try {
    return use(file);
  } finally {
    file.close();
  }
}

test.each([
  ['F32', Float32Array.of(1, -2.5, 0, 2 ** -24)],
  ['BF16', Uint16Array.of(0x3f80, 0xc020, 0, 0x3380)],
  ['F16', Uint16Array.of(0x3c00, 0xc100, 0, 0x0001)],
])('%s is read as fp32, whole and by the row', (dtype, data) => {
  const bytes = fileOf(dtype, [2, 2], data);
  expect(read(bytes)).toEqual(Float32Array.of(1, -2.5, 0, 2 ** -24));
  expect(read(bytes, (file) => file.readRows('w', 1, 1))).toEqual(Float32Array.of(0, 2 ** -24));
});

test('a file cut off anywhere is refused', () => {
  const bytes = fileOf('F32', [8], new Float32Array(8));
  const property = fc.property(
    fc.nat(bytes.length - 1),
    (length) => void expect(() => read(bytes.subarray(0, length))).toThrow(InputError),
  );
  fc.assert(property, { seed: 1 });
});

test('a shape larger than its data is refused', () => {
  expect(() => read(fileOf('F32', [1e6, 1e6], new Float32Array(8)))).toThrow(InputError);
});

test('any band of rows is read as it was written', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(),
    fc.nat(),
    (rows, width, a, b) => {
      const [first, end] = [a % (rows + 1), b % (rows + 1)].sort();
      const data = new Float32Array(rows * width).map((_, index) => index - 3.5);
      expect(read(fileOf('F32', [rows, width], data), (file) => file.readRows('w', first, end - first))).toEqual(
        data.slice(first * width, end * width),
      );
    },
  );
  fc.assert(property, { seed: 2 });
});

test('whatever a header claims, a tensor is refused or is the very bytes of its range', () => {
  const data = new Float32Array(16).map((_, index) => index);
  const number = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(0, 1, 2, 4, 8, 16, 64) },
    fc.constantFrom(-4, 0.5, 68, 2 ** 53, null, '4'),
  );
  const entries = fc.record({
    dtype: fc.constantFrom('F32', 'F32', 'F32', 'I64', 'constructor', '__proto__'),
    shape: fc.array(number, { minLength: 1, maxLength: 2 }),
    data_offsets: fc.tuple(number, number),
  });
  let accepted = 0;
  const property = fc.property(entries, (entry) => {
    let values;
    try {
      values = read(fileOf('', [], data, entry));
    } catch (error) {
      return void expect(error).toBeInstanceOf(InputError);
    }
    accepted++;
    expect(values).toEqual(new Float32Array(data.buffer.slice(...entry.data_offsets)));
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
  expect(accepted).toBeGreaterThan(2);
});
