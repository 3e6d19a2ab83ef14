import type { Checkpoint } from '../hub/checkpoint';
import type { Device } from '../onnx/runtime';
import type { MatrixForm, Scope } from './scope';
import type { VisionModel } from './seam';

/** `fast` is what people run. `fp32` is the reference that tests compare it with. */
export type Precision = 'fast' | 'fp32';

export interface GraphPlan {
  name: string;
  /** The form of its matrices on the fast path. */
  form: MatrixForm;
  build: (checkpoint: Scope) => void;
}

/** An architecture: how to write its graphs, and how to run them as a `VisionModel`. */
export interface Family {
  graphs(checkpoint: Checkpoint): GraphPlan[];
  open(checkpoint: Checkpoint, graphPath: (name: string) => string, device: Device): Promise<VisionModel>;
}
