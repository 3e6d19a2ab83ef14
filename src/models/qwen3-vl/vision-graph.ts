import type { Value } from '../../onnx/graph';
import { linear, linearAfterNorm } from '../linear';
import { layerNorm } from '../norms';
import {
  embedPatches,
  joinPatches,
  NORM_EPSILON,
  project,
  runBlocks,
  type VisionConfig,
} from '../qwen2-vl/vision-graph';
import type { Scope } from '../scope';
import { addPositions } from './positions';

function mlp(x: Value, scope: Scope): Value {
  return linear(linearAfterNorm(x, scope.at('linear_fc1')).op('com.microsoft.FastGelu'), scope.at('linear_fc2'));
}

/** Patches in, and [depths, cells, width] out: the visual tokens, and then what each of `deepBlocks` adds to them. */
export function buildVision(tower: Scope, config: VisionConfig & { deepBlocks: number[] }): void {
  const { graph } = tower.build;
  const outputs = runBlocks(addPositions(embedPatches(tower, config), tower.at('pos_embed')), tower, config, mlp);
  const normed = (x: Value, merger: Scope) => layerNorm(x, merger.at('norm'), NORM_EPSILON);
  const projected = (x: Value, merger: Scope) => project(x, merger.at('linear_fc1'), merger.at('linear_fc2'));

  // The last merger normalises each patch, and the others each cell.
  const last = tower.at('merger');
  const tokens = projected(joinPatches(normed(outputs[config.layers - 1], last), config), last);
  const deep = config.deepBlocks.map((block, index) => {
    const merger = tower.at(`deepstack_merger_list.${index}`);
    return projected(normed(joinPatches(outputs[block], config), merger), merger);
  });
  graph.output('features', tokens.op('Concat', deep, { axis: 0 }));
}
