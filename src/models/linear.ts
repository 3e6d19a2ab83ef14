import { elementCount } from '../hub/safetensors';
import type { Value } from '../onnx/graph';
import { quantise } from '../onnx/quantise';
import type { MatrixForm, Scope } from './scope';

const BLOCK_SIZE = 32;
/** Lets the CPU multiply in 8 bits. Without it decoding is thirty times slower. */
const INT8_ARITHMETIC = 4;

interface Matrix {
  /** Names the weights in the file. */
  scope: Scope;
  outputs: number;
  inputs: number;
  read: () => Float32Array;
  bias?: Value;
}

/** A linear layer. Several that read the same input become one product, with their outputs side by side. */
export function linear(x: Value, ...layers: Scope[]): Value {
  const [scope] = layers;
  const shapes = layers.map((layer) => layer.shape('weight'));
  const outputs = shapes.reduce((sum, [rows]) => sum + rows, 0);
  const inputs = elementCount(shapes[0].slice(1));
  const [bias] = scope.has('bias')
    ? scope.derived('bias', () => [{ shape: [outputs], data: join(layers, 'bias') }])
    : [];
  return products[scope.build.form](x, { scope, outputs, inputs, bias, read: () => join(layers, 'weight') });
}

const products: Record<MatrixForm, (x: Value, matrix: Matrix) => Value> = {
  fp32(x, { scope, outputs, inputs, read, bias }) {
    const weights = scope.derived('fp32', () => [
      { shape: [inputs, outputs], data: transpose(read(), outputs, inputs) },
    ]);
    const product = x.op('MatMul', weights);
    return bias ? product.add(bias) : product;
  },

  q8(x, matrix) {
    const { scope, outputs, inputs, read, bias } = matrix;
    const blocks = inputs / BLOCK_SIZE;
    if (!Number.isInteger(blocks)) return products.fp32(x, matrix);
    const weights = scope.derived('q8', () => {
      const { values, scales } = quantise(read(), BLOCK_SIZE);
      return [
        { shape: [outputs, blocks, BLOCK_SIZE], data: values },
        { shape: [outputs, blocks], data: scales },
      ];
    });
    const attributes = { K: inputs, N: outputs, bits: 8, block_size: BLOCK_SIZE, accuracy_level: INT8_ARITHMETIC };
    return x.op('com.microsoft.MatMulNBits', bias ? [...weights, undefined, undefined, bias] : weights, attributes);
  },
};

function join(layers: Scope[], name: string): Float32Array {
  const parts = layers.map((layer) => layer.read(name).data);
  if (parts.length === 1) return parts[0];
  const joined = new Float32Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

function transpose(matrix: Float32Array, rows: number, columns: number): Float32Array {
  const transposed = new Float32Array(matrix.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) transposed[column * rows + row] = matrix[row * columns + column];
  }
  return transposed;
}
