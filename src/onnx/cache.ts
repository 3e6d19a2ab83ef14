import type { Session, Tensor, Tensors } from './runtime';

export interface CacheShape {
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
}

/** The inputs of RotaryEmbedding. `cos` and `sin` are [tokens, headSize / 2]. */
export type Rotations = Record<'cos' | 'sin' | 'first_rotation', Tensor>;

export interface DecoderOutput {
  logits: Float32Array;
  attention: Float32Array;
}

/** The keys and values of one sequence. Each kind pairs with one form of attention in `cached-attention.ts`. */
export interface Cache extends Disposable {
  /** Runs a decoder on `count` new tokens, and takes in their keys and values. */
  run(decoder: Session, inputs: Tensors, count: number): Promise<DecoderOutput>;
  /** Appends the keys and values that stand at these places, with each key turned by its row of the rotations. */
  repeat(places: number[], rotations: Rotations): Promise<void> | void;
  fork(): Cache;
}

/** A decoder gives outputs of these names, and takes inputs of the same names after `past_`. */
export function cacheNames({ layers }: CacheShape): string[] {
  return Array.from({ length: layers }, (_, layer) => [`keys.${layer}`, `values.${layer}`]).flat();
}
