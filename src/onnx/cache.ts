import type { Session, Tensors } from './runtime';

export interface CacheShape {
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
}

export interface DecoderOutput {
  logits: Float32Array;
  attention: Float32Array;
}

/** The keys and values of one sequence. Each kind pairs with one form of attention in `cached-attention.ts`. */
export interface Cache extends Disposable {
  /** Runs a decoder on `count` new tokens, and takes in their keys and values. */
  run(decoder: Session, inputs: Tensors, count: number): Promise<DecoderOutput>;
  fork(): Cache;
}

/** A decoder gives outputs of these names, and takes inputs of the same names after `past_`. */
export function cacheNames({ layers }: CacheShape): string[] {
  return Array.from({ length: layers }, (_, layer) => [`keys.${layer}`, `values.${layer}`]).flat();
}
