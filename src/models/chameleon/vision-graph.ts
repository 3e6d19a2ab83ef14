import type { Value } from '../../onnx/graph';
import type { Scope } from '../scope';

const GROUPS = 32;

/**
 * The VQGAN's encoder: pixels in, and each cell's nearest code out. Its layout is read from the tensors, since configs
 * spell it in two ways. All of it is in fp32, because a small error picks another code.
 */
export function buildVision(model: Scope, side: number): void {
  const { graph } = model.build;
  const encoder = model.at('encoder');
  let x = convolve(graph.input('pixels', 'float32', [1, 3, side, side]), encoder.at('conv_in'));
  for (const level of numbered(encoder, 'down', 'block.0.conv1.weight')) {
    const attentions = numbered(level, 'attn', 'q.weight');
    numbered(level, 'block', 'conv1.weight').forEach((block, index) => {
      x = residualBlock(x, block, side);
      if (index < attentions.length) x = selfAttention(x, attentions[index], side);
    });
    if (!level.has('downsample.conv.weight')) continue;
    x = convolve(x, level.at('downsample.conv'), { strides: [2, 2], pads: [0, 0, 1, 1] });
    side /= 2;
  }
  x = residualBlock(x, encoder.at('mid.block_1'), side);
  if (encoder.has('mid.attn_1.q.weight')) x = selfAttention(x, encoder.at('mid.attn_1'), side);
  x = residualBlock(x, encoder.at('mid.block_2'), side);
  x = convolve(groupNorm(x, encoder.at('norm_out'), side).silu(), encoder.at('conv_out'));
  graph.output('codes', nearestCodes(convolve(x, model.at('quant_conv')), model.at('quantize.embedding')), 'int64');
}

/** The members of a list of modules, each known by a tensor that it must have. */
function numbered(parent: Scope, list: string, tensor: string): Scope[] {
  const members: Scope[] = [];
  while (parent.has(`${list}.${members.length}.${tensor}`)) members.push(parent.at(`${list}.${members.length}`));
  return members;
}

function convolve(x: Value, layer: Scope, attributes?: Record<string, number[]>): Value {
  const margin = (layer.shape('weight')[3] - 1) / 2;
  return x.op(
    'Conv',
    [layer.weight('weight'), layer.weight('bias')],
    attributes ?? { pads: new Array<number>(4).fill(margin) },
  );
}

function groupNorm(x: Value, norm: Scope, side: number): Value {
  const { graph } = x;
  const [channels] = norm.shape('weight');
  // Rows first: one sum over a million values would lose precision.
  const mean = (values: Value) =>
    [2, 1].reduce((rest, axis) => rest.op('ReduceMean', [graph.integers([axis])]), values);
  const groups = x.reshape(GROUPS, -1, side);
  const centred = groups.op('Sub', [mean(groups)]);
  const deviation = mean(centred.mul(centred)).add(graph.scalar(1e-6)).op('Sqrt');
  const perChannel = (name: string) => norm.derived(name, () => [{ ...norm.read(name), shape: [channels, 1, 1] }])[0];
  return centred
    .op('Div', [deviation])
    .reshape(1, channels, side, side)
    .mul(perChannel('weight'))
    .add(perChannel('bias'));
}

function residualBlock(x: Value, block: Scope, side: number): Value {
  const half = (input: Value, number: number) =>
    convolve(groupNorm(input, block.at(`norm${number}`), side).silu(), block.at(`conv${number}`));
  return half(half(x, 1), 2).add(block.has('nin_shortcut.weight') ? convolve(x, block.at('nin_shortcut')) : x);
}

function selfAttention(x: Value, block: Scope, side: number): Value {
  const [channels] = block.shape('q.weight');
  const normed = groupNorm(x, block.at('norm'), side);
  const [query, key, value] = ['q', 'k', 'v'].map((name) => convolve(normed, block.at(name)).reshape(channels, -1));
  const weights = query
    .transpose(1, 0)
    .op('MatMul', [key])
    .mul(x.graph.scalar(channels ** -0.5))
    .op('Softmax');
  return x.add(
    convolve(value.op('MatMul', [weights.transpose(1, 0)]).reshape(1, channels, side, side), block.at('proj_out')),
  );
}

/** The nearest code c to x is the one with the largest x·c − c·c / 2. */
function nearestCodes(x: Value, codebook: Scope): Value {
  const [count, width] = codebook.shape('weight');
  const [halfSquares] = codebook.derived('half-squares', () => {
    const { data } = codebook.read('weight');
    const halfSquare = (code: number) =>
      data.subarray(code * width, (code + 1) * width).reduce((sum, value) => sum + value ** 2 / 2, 0);
    return [{ shape: [count, 1], data: new Float32Array(count).map((_, code) => halfSquare(code)) }];
  });
  return codebook
    .weight('weight')
    .op('MatMul', [x.reshape(width, -1)])
    .op('Sub', [halfSquares])
    .op('ArgMax', [], { axis: 0 });
}
