import type { CacheShape } from '../onnx/cache';
import { type Attention, type CachedAttention, rotaryInputs } from '../onnx/cached-attention';
import type { Value } from '../onnx/graph';
import { linear, linearAfterNorm } from './linear';
import { addAndRmsNorm, rmsNorm } from './norms';
import type { Scope } from './scope';

export interface DecoderConfig extends CacheShape {
  hiddenSize: number;
  normEpsilon: number;
  ropeTheta: number;
  contextLength: number;
  /** M-RoPE: which of a token's positions (order, row, column) turns each pair of channels. Otherwise the first. */
  ropeAxes?: number[];
  /** Normalises queries or keys, [tokens, heads, headSize]. */
  normaliseHeads?: (heads: Value, norm: Scope) => Value;
  /** How many of the first layers are each followed by more features of the visual tokens. */
  deepLayers?: number;
  /** Ids that the model may not write. */
  bannedIds?: number[];
}

export interface DecoderStyle {
  attention: CachedAttention;
  readsAttention: boolean;
}

interface Context {
  config: DecoderConfig;
  rotate: (x: Value) => Value;
  attention: Attention;
}

/**
 * A Llama-style decoder. It takes embeddings and their rotations, so the host decides what a token is and where it
 * stands. It gives the last token's logits, the best of them, and that token's attention averaged over layers and heads.
 */
export function buildDecoder(model: Scope, head: Scope, config: DecoderConfig, style: DecoderStyle): void {
  const { graph } = model.build;
  const { layers, hiddenSize, normEpsilon, deepLayers = 0 } = config;
  const context: Context = { config, rotate: rotaryInputs(graph, config), attention: style.attention(graph, config) };
  const features = (depth: number) => graph.input(`features.${depth}`, 'float32', [1, 'tokens', hiddenSize]);

  let residual = features(0);
  let normed = rmsNorm(residual, model.at('layers.0.input_layernorm'), normEpsilon);
  for (let index = 0; index < layers; index++) {
    const layer = model.at(`layers.${index}`);
    const isLast = index === layers - 1;
    // Past the last attention, only the last token has any effect.
    const needed = (x: Value) => (isLast ? x.lastAlong(1) : x);
    const attended = linear(
      needed(selfAttention(normed, layer.at('self_attn'), index, context)),
      layer.at('self_attn.o_proj'),
    );
    [normed, residual] = addAndRmsNorm(attended, needed(residual), layer.at('post_attention_layernorm'), normEpsilon);
    if (index < deepLayers) residual = residual.add(needed(features(index + 1)));
    const nextNorm = model.at(isLast ? 'norm' : `layers.${index + 1}.input_layernorm`);
    [normed, residual] = addAndRmsNorm(gatedMlp(normed, layer.at('mlp')), residual, nextNorm, normEpsilon);
  }

  const logits = withoutBanned(linearAfterNorm(normed, head), head, config);
  graph.output('logits', logits);
  graph.output('best', logits.op('ArgMax', [], { axis: -1 }), 'int64');
  // A sum keeps any NaN, which a maximum may pass over.
  graph.output('checksum', normed.op('ReduceSum'));
  if (style.readsAttention) graph.output('attention', context.attention.meanOfLastRows());
}

function selfAttention(x: Value, scope: Scope, layer: number, { config, rotate, attention }: Context): Value {
  const { heads, kvHeads, headSize, normaliseHeads } = config;
  const projected = linearAfterNorm(x, scope.at('q_proj'), scope.at('k_proj'), scope.at('v_proj'));
  const [query, key, value] = projected.split(heads * headSize, kvHeads * headSize, kvHeads * headSize);
  const placed = (rows: Value, count: number, norm: string) =>
    rotate(
      normaliseHeads?.(rows.reshape(-1, count, headSize), scope.at(norm)).reshape(1, -1, count * headSize) ?? rows,
    );
  return attention.attend(layer, { query: placed(query, heads, 'q_norm'), key: placed(key, kvHeads, 'k_norm'), value });
}

function gatedMlp(x: Value, scope: Scope): Value {
  const [width] = scope.shape('gate_proj.weight');
  const [gate, up] = linearAfterNorm(x, scope.at('gate_proj'), scope.at('up_proj')).split(width, width);
  return linear(gate.silu().mul(up), scope.at('down_proj'));
}

function withoutBanned(logits: Value, head: Scope, { bannedIds }: DecoderConfig): Value {
  if (!bannedIds) return logits;
  const [count] = head.shape('weight');
  const penalties = new Float32Array(count);
  for (const id of bannedIds) penalties[id] = -1e30;
  return logits.add(head.shared('penalties', [count], () => penalties));
}
