import type { Tensor } from '../hub/safetensors';
import type { Graph, Value } from '../onnx/graph';
import type { Weight, WeightsFile } from '../onnx/weights-file';

/** How a matrix is stored and multiplied: as it is, or in 8 bits with a scale for each short block. */
export type MatrixForm = 'fp32' | 'q8';

export interface TensorSource {
  hasTensor(name: string): boolean;
  shape(name: string): number[];
  tensor(name: string): Tensor;
}

export interface Build {
  graph: Graph;
  source: TensorSource;
  file: WeightsFile;
  form: MatrixForm;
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
    return this.build.source.tensor(this.nameOf(name));
  }

  /** The checkpoint's tensor, in fp32. */
  weight(name: string): Value {
    return this.derived(name, () => [this.read(name)])[0];
  }

  /** Weights computed from the checkpoint's. */
  derived(name: string, make: () => Weight[]): Value[] {
    return this.build.file.store(this.nameOf(name), make).map((stored) => this.build.graph.weight(stored));
  }

  private nameOf(name: string): string {
    return this.path ? `${this.path}.${name}` : name;
  }
}
