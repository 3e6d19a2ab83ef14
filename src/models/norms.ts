import type { Value } from '../onnx/graph';
import type { Scope } from './scope';

export function rmsNorm(x: Value, norm: Scope, epsilon: number): Value {
  return x.op('SimplifiedLayerNormalization', [norm.weight('weight')], { epsilon: { float: epsilon } });
}

/** onnxruntime's fused form of a sum and this takes four times as long as the two apart. */
export function layerNorm(x: Value, norm: Scope, epsilon: number): Value {
  return x.op('LayerNormalization', [norm.weight('weight'), norm.weight('bias')], { epsilon: { float: epsilon } });
}

export function addAndRmsNorm(x: Value, residual: Value, norm: Scope, epsilon: number): [normed: Value, sum: Value] {
  const operator = 'com.microsoft.SkipSimplifiedLayerNormalization';
  const [normed, , , sum] = x.graph.node(
    operator,
    [x, residual, norm.weight('weight')],
    { epsilon: { float: epsilon } },
    4,
  );
  return [normed, sum];
}
