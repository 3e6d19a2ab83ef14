import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { ElementType, StoredWeight } from './graph';

const ALIGNMENT = 64;

export interface Weight {
  shape: number[];
  /** A Uint16Array holds the bits of fp16 values. */
  data: Float32Array | Uint16Array | Int8Array | Uint8Array;
}

/** An ONNX external data file, written tensor by tensor. Several graphs can share one. */
export class WeightsFile {
  private readonly descriptor: number;
  private readonly groups = new Map<string, StoredWeight[]>();
  private size = 0;

  constructor(private readonly path: string) {
    this.descriptor = openSync(path, 'w');
  }

  /** Makes and writes a group of weights the first time its name is asked for. */
  store(name: string, make: () => Weight[]): StoredWeight[] {
    const group = this.groups.get(name) ?? make().map((weight, index) => this.write(`${name}#${index}`, weight));
    this.groups.set(name, group);
    return group;
  }

  [Symbol.dispose](): void {
    fsyncSync(this.descriptor);
    closeSync(this.descriptor);
  }

  private write(name: string, { shape, data }: Weight): StoredWeight {
    const offset = this.size;
    const padding = new Uint8Array((ALIGNMENT - (data.byteLength % ALIGNMENT)) % ALIGNMENT);
    writeFileSync(this.descriptor, data);
    writeFileSync(this.descriptor, padding);
    this.size += data.byteLength + padding.length;
    return { name, type: typeOf(data), shape, file: basename(this.path), offset, length: data.byteLength };
  }
}

function typeOf(data: Weight['data']): ElementType {
  if (data instanceof Float32Array) return 'float32';
  if (data instanceof Uint16Array) return 'float16';
  return data instanceof Int8Array ? 'int8' : 'uint8';
}
