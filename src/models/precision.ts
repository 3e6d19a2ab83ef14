import type { Device } from '../onnx/runtime';

/** `fast` is what people run, and `safe` what a model falls back to. `fp32` is the reference for both. */
export const PRECISIONS = ['fast', 'safe', 'fp32'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** How a matrix is stored and multiplied. `q8` has a scale for each short block, and `int8` one for each output. */
export type MatrixForm = 'fp32' | 'fp16' | 'q8' | 'int8' | 'int8-levelled';

export type Forms = Record<'afterNorm' | 'other', MatrixForm> & { avoidsFusedAttention?: boolean };

const all = (form: MatrixForm): Forms => ({ afterNorm: form, other: form });

export function formsFor(precision: Precision, device: Device): Record<'vision' | 'decoder', Forms> {
  if (precision === 'fp32') return { vision: all('fp32'), decoder: all('fp32') };
  if (precision === 'safe') return { vision: all('fp32'), decoder: all('q8') };
  // What overflows fp16 in real checkpoints is the residual stream and the products that write to it.
  if (device === 'gpu') return { vision: { afterNorm: 'fp16', other: 'fp32' }, decoder: all('q8') };
  return { vision: { afterNorm: 'int8', other: 'int8-levelled' }, decoder: all('int8-levelled') };
}
