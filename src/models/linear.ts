import { elementCount } from '../hub/safetensors';
import type { Value } from '../onnx/graph';
import { mixingMatrix, quantiseBlocks, quantiseMixed, type Rows, toFloat16, transposed } from '../onnx/quantise';
import type { MatrixForm } from './precision';
import type { Scope } from './scope';

const SCALE_BLOCK = 32;
const MIXING_BLOCK = 64;
/** Lets MatMulNBits multiply in 8 bits. Without it decoding on the CPU is thirty times slower. */
const INT8_ARITHMETIC = 4;
const VALUES_READ_AT_ONCE = 2 ** 20;

interface Matrix extends Rows {
  /** Names the weights in the file. */
  scope: Scope;
  bias?: Value;
}

/** A linear layer over [1, tokens, inputs]. Several become one product, with their outputs side by side. */
export const linear = (x: Value, ...layers: Scope[]): Value => products[layers[0].build.forms.other](x, join(layers));

/** For what comes straight from a norm. It is bounded, and alike in size from token to token, so a cheaper form will do. */
export const linearAfterNorm = (x: Value, ...layers: Scope[]): Value =>
  products[layers[0].build.forms.afterNorm](x, join(layers));

/** For small layers that all else depends on. */
export const exactLinear = (x: Value, layer: Scope): Value => products.fp32(x, join([layer]));

const products: Record<MatrixForm, (x: Value, matrix: Matrix) => Value> = {
  fp32(x, matrix) {
    const { scope, outputs, inputs, bias } = matrix;
    const weights = scope.derived('fp32', () => [{ shape: [inputs, outputs], data: transposed(matrix) }]);
    return plus(x.op('MatMul', weights), bias);
  },

  fp16(x, matrix) {
    const { scope, outputs, inputs, bias } = matrix;
    const weights = scope.derived('fp16', () => [{ shape: [inputs, outputs], data: toFloat16(transposed(matrix)) }]);
    return plus(x.cast('float16').op('MatMul', weights).cast('float32'), bias);
  },

  q8(x, matrix) {
    const { scope, outputs, inputs, bias } = matrix;
    const blocks = inputs / SCALE_BLOCK;
    if (!Number.isInteger(blocks)) return products.fp32(x, matrix);
    const weights = scope.derived('q8', () => {
      const { values, scales } = quantiseBlocks(matrix, SCALE_BLOCK);
      return [
        { shape: [outputs, blocks, SCALE_BLOCK], data: values },
        { shape: [outputs, blocks], data: scales },
      ];
    });
    const attributes = { K: inputs, N: outputs, bits: 8, block_size: SCALE_BLOCK, accuracy_level: INT8_ARITHMETIC };
    return x.op('com.microsoft.MatMulNBits', bias ? [...weights, undefined, undefined, bias] : weights, attributes);
  },

  int8: (x, matrix) => (matrix.inputs % 2 ? products.fp32(x, matrix) : integerProduct(mixed(x, matrix), matrix)),

  // The operator has one scale for all tokens, so each is brought to the same size first, and back afterwards.
  'int8-levelled'(x, matrix) {
    const { scope, inputs, bias } = matrix;
    if (inputs % 2) return products.fp32(x, matrix);
    const ones = scope.shared(`ones-${inputs}`, [inputs], () => new Float32Array(inputs).fill(1));
    const epsilon = { float: 1e-12 };
    const [levelled, factor] = x.graph.node('SimplifiedLayerNormalization', [mixed(x, matrix), ones], { epsilon }, 2);
    return plus(integerProduct(levelled, { ...matrix, bias: undefined }).op('Div', [factor]), bias);
  },
};

const plus = (x: Value, bias: Value | undefined): Value => (bias ? x.add(bias) : x);

/** The largest power of two that divides the width, up to the usual size. */
const mixingBlockOf = ({ inputs }: Rows): number => Math.min(MIXING_BLOCK, inputs & -inputs);

function mixed(x: Value, matrix: Matrix): Value {
  const size = mixingBlockOf(matrix);
  const mixing = matrix.scope.shared(`mixing-${size}`, [size, size], () => mixingMatrix(size));
  return x.reshape(-1, size).op('MatMul', [mixing]).reshape(1, -1, matrix.inputs);
}

function integerProduct(mixedX: Value, matrix: Matrix): Value {
  const { scope, outputs, inputs, bias } = matrix;
  const weights = scope.derived('int8', () => {
    const { values, scales } = quantiseMixed(matrix, mixingBlockOf(matrix));
    return [
      { shape: [inputs, outputs], data: values },
      { shape: [outputs], data: scales },
    ];
  });
  return mixedX.op('com.microsoft.DynamicQuantizeMatMul', bias ? [...weights, undefined, bias] : weights);
}

function join(layers: Scope[]): Matrix {
  const [scope] = layers;
  const outputs = layers.reduce((sum, layer) => sum + layer.shape('weight')[0], 0);
  const inputs = elementCount(scope.shape('weight').slice(1));
  const biases = () => Float32Array.from(layers.flatMap((layer) => [...layer.read('bias').data]));
  const [bias] = scope.has('bias') ? scope.derived('bias', () => [{ shape: [outputs], data: biases() }]) : [];
  return { scope, outputs, inputs, bias, read: () => rowsOf(layers, inputs) };
}

function* rowsOf(layers: Scope[], width: number): Generator<[Float32Array, number]> {
  const atOnce = Math.ceil(VALUES_READ_AT_ONCE / width);
  let index = 0;
  for (const layer of layers) {
    const [count] = layer.shape('weight');
    for (let first = 0; first < count; first += atOnce) {
      const rows = layer.rows('weight', first, Math.min(atOnce, count - first));
      for (let start = 0; start < rows.length; start += width) yield [rows.subarray(start, start + width), index++];
    }
  }
}
