import type { Value } from '../onnx/graph';
import type { Scope } from './scope';

type NormedAndSum = [normed: Value, sum: Value];

export function rmsNorm(x: Value, norm: Scope, epsilon: number): Value {
  return x.op('SimplifiedLayerNormalization', [norm.weight('weight')], { epsilon: { float: epsilon } });
}

export function layerNorm(x: Value, norm: Scope, epsilon: number): Value {
  return x.op('LayerNormalization', [norm.weight('weight'), norm.weight('bias')], { epsilon: { float: epsilon } });
}

export function addAndRmsNorm(x: Value, residual: Value, norm: Scope, epsilon: number): NormedAndSum {
  return fused('SkipSimplifiedLayerNormalization', [x, residual, norm.weight('weight')], epsilon);
}

export function addAndLayerNorm(x: Value, residual: Value, norm: Scope, epsilon: number): NormedAndSum {
  return fused('SkipLayerNormalization', [x, residual, norm.weight('weight'), norm.weight('bias')], epsilon);
}

function fused(operator: string, inputs: Value[], epsilon: number): NormedAndSum {
  const [normed, , , sum] = inputs[0].graph.node(
    `com.microsoft.${operator}`,
    inputs,
    { epsilon: { float: epsilon } },
    4,
  );
  return [normed, sum];
}
