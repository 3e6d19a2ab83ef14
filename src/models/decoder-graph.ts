import type { CacheShape } from '../onnx/cache';
import { type CachedAttention, rotaryInputs } from '../onnx/cached-attention';
import type { Value } from '../onnx/graph';
import { linear } from './linear';
import { addAndRmsNorm, rmsNorm } from './norms';
import type { Scope } from './scope';

export interface DecoderConfig extends CacheShape {
  hiddenSize: number;
  normEpsilon: number;
  ropeTheta: number;
  contextLength: number;
}

interface Context {
  config: DecoderConfig;
  rotate: (x: Value) => Value;
  attend: ReturnType<CachedAttention>;
}

/**
 * A Llama-style decoder. It takes embeddings and their rotations, so the host decides what a token is and where it
 * stands. It gives the last token's logits, and that token's attention averaged over all layers and heads.
 */
export function buildDecoder(model: Scope, head: Scope, config: DecoderConfig, attention: CachedAttention): void {
  const { graph } = model.build;
  const context: Context = { config, rotate: rotaryInputs(graph, config), attend: attention(graph, config) };

  const embeddings = graph.input('embeddings', 'float32', [1, 'tokens', config.hiddenSize]);
  let residual = embeddings;
  let normed = rmsNorm(embeddings, model.at('layers.0.input_layernorm'), config.normEpsilon);
  const lastRows: Value[] = [];
  for (let index = 0; index < config.layers; index++) {
    const layer = model.at(`layers.${index}`);
    const isLast = index === config.layers - 1;
    const { output, lastRow } = selfAttention(normed, layer.at('self_attn'), index, context);
    lastRows.push(lastRow);
    // Past the last attention, only the last token has any effect.
    const [update, skip] = [output, residual].map((x) => (isLast ? x.lastAlong(1) : x));
    [normed, residual] = addAndRmsNorm(update, skip, layer.at('post_attention_layernorm'), config.normEpsilon);
    const nextNorm = model.at(isLast ? 'norm' : `layers.${index + 1}.input_layernorm`);
    [normed, residual] = addAndRmsNorm(gatedMlp(normed, layer.at('mlp')), residual, nextNorm, config.normEpsilon);
  }

  graph.output('logits', linear(normed, head));
  const [allRows] = graph.node('Concat', lastRows, { axis: 0 });
  graph.output('attention', allRows.op('ReduceMean', [graph.integers([0, 1])], { keepdims: 0 }));
}

function selfAttention(x: Value, scope: Scope, layer: number, { config, rotate, attend }: Context) {
  const queryWidth = config.heads * config.headSize;
  const keyWidth = config.kvHeads * config.headSize;
  const projected = linear(x, scope.at('q_proj'), scope.at('k_proj'), scope.at('v_proj'));
  const [query, key, value] = projected.split(queryWidth, keyWidth, keyWidth);
  const { output, lastRow } = attend(layer, { query: rotate(query), key: rotate(key), value });
  return { output: linear(output, scope.at('o_proj')), lastRow };
}

function gatedMlp(x: Value, scope: Scope): Value {
  const [width] = scope.shape('gate_proj.weight');
  const [gate, up] = linear(x, scope.at('gate_proj'), scope.at('up_proj')).split(width, width);
  const silu = gate.op('com.microsoft.QuickGelu', [], { alpha: { float: 1 } });
  return linear(silu.mul(up), scope.at('down_proj'));
}
