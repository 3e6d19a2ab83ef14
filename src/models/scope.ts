import type { Tensor } from '../hub/safetensors';
import type { Graph, Value } from '../onnx/graph';
import type { Weight, WeightsFile } from '../onnx/weights-file';
import type { Forms } from './precision';

export interface TensorSource {
  hasTensor(name: string): boolean;
  shape(name: string): number[];
  rows(name: string, first: number, count: number): Float32Array;
}

export interface Build {
  graph: Graph;
  source: TensorSource;
  file: WeightsFile;
  forms: Forms;
}

/** A module of the checkpoint, such as `model.layers.3.mlp`, while a graph is built from it. */
export class Scope {
  constructor(
    readonly build: Build,
    readonly path = '',
  ) {}

  at(name: string): Scope {
    return new Scope(this.build, this.nameOf(name));
  }

  has(name: string): boolean {
    return this.build.source.hasTensor(this.nameOf(name));
  }

  shape(name: string): number[] {
    return this.build.source.shape(this.nameOf(name));
  }

  read(name: string): Tensor {
    const shape = this.shape(name);
    return { shape, data: this.rows(name, 0, shape[0]) };
  }

  rows(name: string, first: number, count: number): Float32Array {
    return this.build.source.rows(this.nameOf(name), first, count);
  }

  /** The checkpoint's tensor, in fp32. */
  weight(name: string): Value {
    return this.derived(name, () => [this.read(name)])[0];
  }

  /** Weights computed from the checkpoint's. */
  derived(name: string, make: () => Weight[]): Value[] {
    return this.build.file.store(this.nameOf(name), make).map((stored) => this.build.graph.weight(stored));
  }

  /** A constant that belongs to no module. */
  shared(name: string, shape: number[], make: () => Float32Array): Value {
    return new Scope(this.build).derived(name, () => [{ shape, data: make() }])[0];
  }

  private nameOf(name: string): string {
    return this.path ? `${this.path}.${name}` : name;
  }
}
