import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../errors';

const MAX_HEADER_BYTES = 100e6;
const BYTES_PER_VALUE = new Map(Object.entries({ F32: 4, F16: 2, BF16: 2 }));

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });
type Entry = z.infer<typeof entrySchema>;

export interface Tensor {
  shape: number[];
  data: Float32Array;
}

export const elementCount = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

/** Reads tensors one at a time: a checkpoint may be larger than the memory, and Node cannot read 2 GiB at once. */
export class SafetensorsFile {
  private readonly descriptor: number;
  private readonly entries: Map<string, Entry>;
  private dataStart = 0;

  constructor(private readonly path: string) {
    this.descriptor = openSync(path, 'r');
    try {
      this.entries = this.readHeader();
    } catch {
      this.close();
      throw this.damaged();
    }
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  shape(name: string): number[] {
    return this.entry(name).shape;
  }

  readRows(name: string, first: number, count: number): Float32Array {
    const width = elementCount(this.shape(name).slice(1));
    return this.values(name, first * width, count * width);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private readHeader(): Map<string, Entry> {
    const headerBytes = Number(this.bytes(0, 8).readBigUInt64LE());
    if (headerBytes > MAX_HEADER_BYTES) throw this.damaged();
    this.dataStart = 8 + headerBytes;
    const dataBytes = fstatSync(this.descriptor).size - this.dataStart;
    const header = z.record(z.string(), z.unknown()).parse(JSON.parse(this.bytes(8, headerBytes).toString()));
    const entries = new Map<string, Entry>();
    for (const [name, value] of Object.entries(header)) {
      if (name === '__metadata__') continue;
      const entry = entrySchema.parse(value);
      const [[start, end], size] = [entry.data_offsets, BYTES_PER_VALUE.get(entry.dtype)];
      if (end > dataBytes || (size && end - start !== size * elementCount(entry.shape))) throw this.damaged();
      entries.set(name, entry);
    }
    return entries;
  }

  private entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw new InputError(`${this.path} has no tensor named ${name}. Use a complete checkpoint.`);
    return entry;
  }

  private values(name: string, first: number, length: number): Float32Array {
    const { dtype, data_offsets: offsets } = this.entry(name);
    const size = BYTES_PER_VALUE.get(dtype);
    if (!size) throw new InputError(`${name} is stored as ${dtype}. Use a checkpoint in BF16, F16 or F32.`);
    if (offsets[0] + (first + length) * size > offsets[1]) throw this.damaged();
    const { buffer } = this.bytes(this.dataStart + offsets[0] + first * size, length * size);
    if (dtype === 'F32') return new Float32Array(buffer);
    return dtype === 'BF16' ? widenBfloat16(new Uint16Array(buffer)) : widenFloat16(new Uint16Array(buffer));
  }

  private bytes(position: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafeSlow(length);
    if (readSync(this.descriptor, buffer, 0, length, position) < length) throw this.damaged();
    return buffer;
  }

  private damaged(): InputError {
    return new InputError(`${this.path} is cut off or is not a safetensors file. Download the model again.`);
  }
}

function widenBfloat16(values: Uint16Array): Float32Array {
  const bits = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) bits[i] = values[i] << 16;
  return new Float32Array(bits.buffer);
}

let float16Table: Float32Array | undefined;

function widenFloat16(values: Uint16Array): Float32Array {
  const table = (float16Table ??= Float32Array.from({ length: 0x10000 }, (_, bits) => float16Value(bits)));
  const widened = new Float32Array(values.length);
  for (let i = 0; i < values.length; i++) widened[i] = table[values[i]];
  return widened;
}

function float16Value(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}
