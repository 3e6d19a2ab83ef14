import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  type AttributeProtoSchema,
  ModelProtoSchema,
  type NodeProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

const DATA_TYPES = {
  float32: DataType.FLOAT,
  float16: DataType.FLOAT16,
  int8: DataType.INT8,
  uint8: DataType.UINT8,
  int32: DataType.INT32,
  int64: DataType.INT64,
};
export type ElementType = keyof typeof DATA_TYPES;

/** A bare number is an integer. */
type Attribute = number | number[] | { float: number };
type Attributes = Record<string, Attribute>;
type Inputs = (Value | undefined)[];

/** Where a weight lies in an external data file. */
export interface StoredWeight {
  name: string;
  type: ElementType;
  shape: number[];
  file: string;
  offset: number;
  length: number;
}

/** A tensor that flows through a graph. */
export class Value {
  /** What this is a reshaping of. Two in a row become one, since even an idle operator costs time at each token. */
  private original?: Value;

  constructor(
    readonly graph: Graph,
    public name: string,
  ) {}

  /** Applies an operator with this as its first input. */
  op(type: string, others: Inputs = [], attributes: Attributes = {}): Value {
    return this.graph.node(type, [this, ...others], attributes)[0];
  }

  add(other: Value): Value {
    return this.op('Add', [other]);
  }

  mul(other: Value): Value {
    return this.op('Mul', [other]);
  }

  /** x · sigmoid(sharpness · x) */
  silu(sharpness = 1): Value {
    return this.op('com.microsoft.QuickGelu', [], { alpha: { float: sharpness } });
  }

  cast(type: ElementType): Value {
    return this.op('Cast', [], { to: DATA_TYPES[type] });
  }

  /** -1 takes what is left. */
  reshape(...shape: number[]): Value {
    const original = this.original ?? this;
    const [reshaped] = this.graph.node('Reshape', [original, this.graph.integers(shape)]);
    reshaped.original = original;
    return reshaped;
  }

  transpose(...perm: number[]): Value {
    return this.op('Transpose', [], { perm });
  }

  /** Cuts the last axis into pieces of these sizes. */
  split(...sizes: number[]): Value[] {
    return this.graph.node('Split', [this, this.graph.integers(sizes)], { axis: -1 }, sizes.length);
  }

  lastAlong(axis: number, count = 1): Value {
    return this.op(
      'Slice',
      [[-count], [2 ** 31 - 1], [axis]].map((values) => this.graph.integers(values)),
    );
  }
}

/** Collects operators and writes them as an ONNX model. Contributed operators are named `com.microsoft.Name`. */
export class Graph {
  private readonly nodes: { type: string; inputs: Inputs; outputs: Value[]; attributes: Attributes }[] = [];
  private readonly inputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  private readonly outputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  private readonly initializers = new Map<string, MessageInitShape<typeof TensorProtoSchema>>();

  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    const dim = shape.map((size) => ({
      value:
        typeof size === 'number'
          ? { case: 'dimValue' as const, value: BigInt(size) }
          : { case: 'dimParam' as const, value: size },
    }));
    const value = { elemType: DATA_TYPES[type], shape: { dim } };
    this.inputs.push({ name, type: { value: { case: 'tensorType', value } } });
    return new Value(this, name);
  }

  output(name: string, value: Value, type: ElementType = 'float32'): void {
    value.name = name;
    this.outputs.push({ name, type: { value: { case: 'tensorType', value: { elemType: DATA_TYPES[type] } } } });
  }

  node(type: string, inputs: Inputs, attributes: Attributes = {}, outputCount = 1): Value[] {
    const outputs = Array.from({ length: outputCount }, (_, i) => new Value(this, `${this.nodes.length}:${i}`));
    this.nodes.push({ type, inputs, outputs, attributes });
    return outputs;
  }

  integers(values: number[]): Value {
    const dims = [BigInt(values.length)];
    return this.constant(`[${values.join()}]`, { dataType: DataType.INT64, dims, int64Data: values.map(BigInt) });
  }

  scalar(value: number): Value {
    return this.constant(`(${value})`, { dataType: DataType.FLOAT, floatData: [value] });
  }

  weight({ name, type, shape, file, offset, length }: StoredWeight): Value {
    return this.constant(name, {
      dataType: DATA_TYPES[type],
      dims: shape.map(BigInt),
      dataLocation: DataLocation.EXTERNAL,
      externalData: Object.entries({ location: file, offset, length }).map(([key, value]) => ({
        key,
        value: String(value),
      })),
    });
  }

  serialize(): Uint8Array {
    // Going backwards leaves out the nodes that no output needs.
    const used = new Set(this.outputs.map(({ name }) => name));
    const needed = this.nodes.toReversed().filter(({ inputs, outputs }) => {
      if (!outputs.some(({ name }) => used.has(name))) return false;
      for (const input of inputs) used.add(input?.name);
      return true;
    });
    const node = needed
      .reverse()
      .map(({ type, inputs, outputs, attributes }, index): MessageInitShape<typeof NodeProtoSchema> => {
        const dot = type.lastIndexOf('.');
        return {
          name: `${type}:${index}`,
          opType: type.slice(dot + 1),
          domain: type.slice(0, Math.max(dot, 0)),
          input: inputs.map((input) => input?.name ?? ''),
          output: outputs.map(({ name }, position) =>
            position === 0 || !type.includes('Normalization') || used.has(name) ? name : '',
          ),
          attribute: Object.entries(attributes).map(([name, value]) => attributeProto(name, value)),
        };
      });
    const [input, initializer] = [
      this.inputs.filter(({ name }) => used.has(name)),
      [...this.initializers.values()].filter(({ name }) => used.has(name)),
    ];
    const model = create(ModelProtoSchema, {
      irVersion: 10n,
      producerName: 'icot',
      opsetImport: [
        { domain: '', version: 21n },
        { domain: 'com.microsoft', version: 1n },
      ],
      graph: { name: 'icot', node, input, output: this.outputs, initializer },
    });
    return toBinary(ModelProtoSchema, model);
  }

  private constant(name: string, tensor: MessageInitShape<typeof TensorProtoSchema>): Value {
    this.initializers.set(name, Object.assign(tensor, { name }));
    return new Value(this, name);
  }
}

function attributeProto(name: string, value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}
