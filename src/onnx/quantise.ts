export interface Quantised {
  values: Uint8Array;
  scales: Float32Array;
}

const ZERO_POINT = 128;

/** Rounds each run of `blockSize` weights to 8 bits: a weight is (value − 128) × its block's scale. */
export function quantise(weights: Float32Array, blockSize: number): Quantised {
  const values = new Uint8Array(weights.length);
  const scales = new Float32Array(weights.length / blockSize);
  for (let block = 0; block < scales.length; block++) {
    const start = block * blockSize;
    const end = start + blockSize;
    let largest = 0;
    for (let i = start; i < end; i++) largest = Math.max(largest, Math.abs(weights[i]));
    scales[block] = largest / 127;
    const inverse = scales[block] ? 1 / scales[block] : 0;
    for (let i = start; i < end; i++) values[i] = weights[i] * inverse + ZERO_POINT + 0.5;
  }
  return { values, scales };
}
