import { dataOf, floats, int64s, type Session, type Tensor, type Tensors } from './runtime';

export class OverflowError extends Error {}

export interface CacheShape {
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
}

/** The inputs of RotaryEmbedding. `cos` and `sin` are [tokens, headSize / 2]. */
export type Rotations = Record<'cos' | 'sin' | 'first_rotation', Tensor>;

/** `angles` holds each token's, one for each pair of channels. */
export function rotationsBy(angles: Float32Array, tokens: number): Rotations {
  const shape = [tokens, angles.length / tokens];
  return {
    cos: floats(angles.map(Math.cos), shape),
    sin: floats(angles.map(Math.sin), shape),
    first_rotation: int64s([0]),
  };
}

export interface DecoderOutput {
  best: number;
  attention: Float32Array;
  logits: () => Promise<Float32Array>;
}

/** The keys and values of one sequence. Each kind pairs with one form of attention in `cached-attention.ts`. */
export interface Cache extends Disposable {
  /** Runs a decoder on `count` new tokens, takes in their keys and values, and gives the attention on the first `watched` places. */
  run(decoder: Session, inputs: Tensors, count: number, watched: number): Promise<DecoderOutput>;
  /** Appends the keys and values that stand at these places, with each key turned by its row of the rotations. */
  repeat(places: number[], rotations: Rotations): Promise<void> | void;
  fork(): Cache;
}

/** On the GPU, a decoder gives outputs of these names, and takes inputs of the same names after `past_`. */
export function cacheNames({ layers }: CacheShape): string[] {
  return Array.from({ length: layers }, (_, layer) => [`keys.${layer}`, `values.${layer}`]).flat();
}

/** The likeliest next token. */
export function bestOf({ best, checksum }: Tensors): number {
  if (!Number.isFinite(checksum.data[0]))
    throw new OverflowError("The model's numbers overflowed. Choose another model or device.");
  return Number(best.data[0]);
}

/** Nothing, from a decoder that reads none. */
export const attentionOf = (outputs: Tensors): Float32Array =>
  'attention' in outputs ? dataOf(outputs.attention) : new Float32Array();
