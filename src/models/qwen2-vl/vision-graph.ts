import { rotaryInputs } from '../../onnx/cached-attention';
import type { Value } from '../../onnx/graph';
import { attendToAll } from '../attention';
import { exactLinear, linear, linearAfterNorm } from '../linear';
import { layerNorm } from '../norms';
import type { Scope } from '../scope';
import type { PixelConfig } from './config';
import { patchLength } from './patches';

export const NORM_EPSILON = 1e-6;

export interface VisionConfig extends PixelConfig {
  layers: number;
  heads: number;
  headSize: number;
}

export function embedPatches(tower: Scope, config: PixelConfig): Value {
  const patches = tower.build.graph.input('patches', 'float32', [1, 'tokens', patchLength(config)]);
  return exactLinear(patches, tower.at('patch_embed.proj'));
}

/** Gives what each block leaves. */
export function runBlocks(
  x: Value,
  tower: Scope,
  config: VisionConfig,
  mlp: (x: Value, scope: Scope) => Value,
): Value[] {
  const { layers, heads, headSize } = config;
  const [rotate, width] = [rotaryInputs(x.graph, config), heads * headSize];
  return Array.from({ length: layers }, (_, index) => {
    const block = tower.at(`blocks.${index}`);
    const projected = linearAfterNorm(layerNorm(x, block.at('norm1'), NORM_EPSILON), block.at('attn.qkv'));
    const [query, key, value] = projected.split(width, width, width);
    const attended = attendToAll([rotate(query), rotate(key), value], heads, headSize, block);
    x = x.add(linear(attended, block.at('attn.proj')));
    return (x = x.add(mlp(layerNorm(x, block.at('norm2'), NORM_EPSILON), block.at('mlp'))));
  });
}

/** A cell's patches follow one another, so joining them is a reshape. */
export const joinPatches = (x: Value, { merge, heads, headSize }: VisionConfig): Value =>
  x.reshape(1, -1, merge ** 2 * heads * headSize);

export const project = (x: Value, first: Scope, second: Scope): Value =>
  exactLinear(exactLinear(x, first).op('Gelu'), second);

/** Patches in, and visual tokens out as [1, cells, width]. */
export function buildVision(tower: Scope, config: VisionConfig): void {
  const mlp = (x: Value, scope: Scope) => linear(linearAfterNorm(x, scope.at('fc1')).silu(1.702), scope.at('fc2'));
  const last = runBlocks(embedPatches(tower, config), tower, config, mlp)[config.layers - 1];
  const merger = tower.at('merger');
  const cells = joinPatches(layerNorm(last, merger.at('ln_q'), NORM_EPSILON), config);
  last.graph.output('features', project(cells, merger.at('mlp.0'), merger.at('mlp.2')));
}
