/** A matrix with a row for each output, read a band of rows at a time: a large one does not fit in memory as floats. */
export interface Rows {
  outputs: number;
  inputs: number;
  /** Each row with its index. The row may be changed. */
  read: () => Iterable<[row: Float32Array, index: number]>;
}

const ZERO_POINT = 128;
const BAND = 64;

/** [outputs, inputs], with a scale for each run of `blockSize` weights: a weight is (value − 128) × its scale. */
export function quantiseBlocks(matrix: Rows, blockSize: number): { values: Uint8Array; scales: Float32Array } {
  const values = new Uint8Array(matrix.outputs * matrix.inputs);
  const scales = new Float32Array(values.length / blockSize);
  for (const [row, index] of matrix.read()) {
    for (let start = 0, at = index * row.length; start < row.length; start += blockSize) {
      let largest = 0;
      for (let i = start; i < start + blockSize; i++) largest = Math.max(largest, Math.abs(row[i]));
      scales[at / blockSize] = largest / 127;
      const inverse = largest ? 127 / largest : 0;
      for (let i = start; i < start + blockSize; i++) values[at++] = row[i] * inverse + ZERO_POINT + 0.5;
    }
  }
  return { values, scales };
}

/**
 * [inputs, outputs], with a scale for each output, after `mixBlocks`. Without VNNI, x86 adds each pair of neighbouring
 * products in 16 bits, which saturates. So the scale also keeps a pair's sum within 128.
 */
export function quantiseMixed(matrix: Rows, blockSize: number): { values: Int8Array; scales: Float32Array } {
  const { inputs, outputs } = matrix;
  const values = new Int8Array(inputs * outputs);
  const scales = new Float32Array(outputs);
  // Rows gather here, so that the transposed matrix is written a cache line at a time.
  const band = new Int8Array(BAND * inputs);
  for (const [row, index] of matrix.read()) {
    mixBlocks(row, blockSize);
    let largest = 0;
    for (let i = 0; i < inputs; i += 2) {
      largest = Math.max(largest, Math.abs(row[i]), Math.abs(row[i + 1]), Math.abs(row[i] + row[i + 1]));
    }
    scales[index] = largest / 127;
    const [inverse, inBand] = [largest ? 127 / largest : 0, index % BAND];
    for (let i = 0; i < inputs; i++) band[inBand * inputs + i] = Math.floor(row[i] * inverse + 0.5);
    if (inBand < BAND - 1 && index < outputs - 1) continue;
    for (let i = 0; i < inputs; i++) {
      for (let j = 0, at = i * outputs + index - inBand; j <= inBand; j++) values[at++] = band[j * inputs + i];
    }
  }
  return { values, scales };
}

/**
 * Turns each run of `blockSize` values by a Hadamard matrix, in place. That keeps dot products, and shares an outlier
 * among the whole run, so that one scale suits them all.
 */
export function mixBlocks(values: Float32Array, blockSize: number): void {
  for (let span = 1; span < blockSize; span *= 2) {
    for (let start = 0; start < values.length; start += 2 * span) {
      for (let i = start; i < start + span; i++) {
        const first = values[i];
        const second = values[i + span];
        values[i] = (first + second) * Math.SQRT1_2;
        values[i + span] = (first - second) * Math.SQRT1_2;
      }
    }
  }
}

/** The matrix that does to a row what `mixBlocks` does. */
export function mixingMatrix(blockSize: number): Float32Array {
  const matrix = Float32Array.from({ length: blockSize ** 2 }, (_, index) => (index % (blockSize + 1) ? 0 : 1));
  mixBlocks(matrix, blockSize);
  return matrix;
}

/** [inputs, outputs] */
export function transposed({ inputs, outputs, read }: Rows): Float32Array {
  const values = new Float32Array(inputs * outputs);
  for (const [row, index] of read()) {
    for (let i = 0; i < inputs; i++) values[i * outputs + index] = row[i];
  }
  return values;
}

/** The bits of the nearest fp16 values, which Node 20 has no array for. What is too large becomes the largest. */
export function toFloat16(values: Float32Array): Uint16Array {
  // Scaling moves the exponent to fp16's bias, and makes fp16's subnormal values fp32's.
  const bits = new Uint32Array(values.map((value) => value * 2 ** -112).buffer);
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) {
    halves[i] = ((bits[i] >>> 16) & 0x8000) | Math.min(((bits[i] & 0x7fffffff) + 0x1000) >>> 13, 0x7bff);
  }
  return halves;
}
