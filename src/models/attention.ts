import type { Value } from '../onnx/graph';
import type { Scope } from './scope';

/** A tower's attention, in which every patch sees every other. Each input is [1, patches, heads × headSize]. */
export function attendToAll([query, key, value]: Value[], heads: number, headSize: number, { build }: Scope): Value {
  if (!build.forms.avoidsFusedAttention) {
    return query.op('com.microsoft.MultiHeadAttention', [key, value], { num_heads: heads });
  }
  const byHead = (x: Value, ...order: number[]) => x.reshape(-1, heads, headSize).transpose(1, ...order);
  const scaled = query.mul(build.graph.scalar(headSize ** -0.5));
  const weights = byHead(scaled, 0, 2)
    .op('MatMul', [byHead(key, 2, 0)])
    .op('Softmax');
  return weights
    .op('MatMul', [byHead(value, 0, 2)])
    .transpose(1, 0, 2)
    .reshape(1, -1, heads * headSize);
}
