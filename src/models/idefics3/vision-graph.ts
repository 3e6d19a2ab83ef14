import type { Value } from '../../onnx/graph';
import { attendToAll } from '../attention';
import { exactLinear, linear, linearAfterNorm } from '../linear';
import { layerNorm } from '../norms';
import type { Scope } from '../scope';
import type { VisionConfig } from './config';

/** SigLIP and the connector: one tile's patches in, its visual tokens out. */
export function buildVision(model: Scope, config: VisionConfig): void {
  const { graph } = model.build;
  const tower = model.at('vision_model');
  const patchCount = (config.tileSize / config.patchSize) ** 2;
  const patches = graph.input('patches', 'float32', [1, patchCount, 3 * config.patchSize ** 2]);

  let x = exactLinear(patches, tower.at('embeddings.patch_embedding')).add(
    tower.weight('embeddings.position_embedding.weight'),
  );
  const normed = (norm: Scope) => layerNorm(x, norm, config.normEpsilon);
  for (let index = 0; index < config.layers; index++) {
    const layer = tower.at(`encoder.layers.${index}`);
    x = x.add(selfAttention(normed(layer.at('layer_norm1')), layer.at('self_attn'), config));
    x = x.add(mlp(normed(layer.at('layer_norm2')), layer.at('mlp')));
  }
  const projection = model.at('connector.modality_projection.proj');
  graph.output('embeddings', exactLinear(mergePatches(normed(tower.at('post_layernorm')), config), projection));
}

function selfAttention(x: Value, scope: Scope, { hiddenSize, heads }: VisionConfig): Value {
  const projected = linearAfterNorm(x, scope.at('q_proj'), scope.at('k_proj'), scope.at('v_proj'));
  const parts = projected.split(hiddenSize, hiddenSize, hiddenSize);
  return linear(attendToAll(parts, heads, hiddenSize / heads, scope), scope.at('out_proj'));
}

function mlp(x: Value, scope: Scope): Value {
  return linear(linearAfterNorm(x, scope.at('fc1')).op('com.microsoft.FastGelu'), scope.at('fc2'));
}

/** The "pixel shuffle": each square of patches becomes one wide token. */
function mergePatches(x: Value, { tileSize, patchSize, merge, hiddenSize }: VisionConfig): Value {
  const cells = tileSize / patchSize / merge;
  return x
    .reshape(cells, merge, cells, merge * hiddenSize)
    .transpose(0, 2, 1, 3)
    .reshape(1, cells * cells, -1);
}
