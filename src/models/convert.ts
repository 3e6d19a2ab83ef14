import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors';
import type { Checkpoint } from '../hub/checkpoint';
import { Graph } from '../onnx/graph';
import { WeightsFile } from '../onnx/weights-file';
import type { OnProgress } from '../progress';
import type { GraphPlan, Precision } from './family';
import { Scope, type TensorSource } from './scope';

/** Raise this when the graphs change, so that stored ones are rebuilt from the downloaded weights. */
const GRAPH_VERSION = 1;
const UNFINISHED = /^unfinished-(\d+)$/;

export interface Conversion {
  checkpoint: Checkpoint;
  plans: GraphPlan[];
  precision: Precision;
  /** Holds this checkpoint's conversions and nothing else. */
  parent: string;
  onProgress: OnProgress;
}

/** Gives the folder that holds a checkpoint's graphs, building them the first time. It appears whole or not at all. */
export function convertOnce(conversion: Conversion): string {
  const { checkpoint, precision, parent } = conversion;
  const folder = join(parent, `${precision}-v${GRAPH_VERSION}-${checkpoint.fingerprint.slice(0, 16)}`);
  if (existsSync(folder)) return folder;

  const unfinished = join(parent, `unfinished-${process.pid}`);
  mkdirSync(unfinished, { recursive: true });
  removeLeftovers(parent, precision, folder);
  try {
    writeGraphs(conversion, unfinished);
    renameSync(unfinished, folder);
  } catch (error) {
    rmSync(unfinished, { recursive: true, force: true });
    // Another process may have finished the same conversion first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

function writeGraphs({ checkpoint, plans, precision, onProgress }: Conversion, folder: string): void {
  let tensorsRead = 0;
  const source: TensorSource = {
    hasTensor: (name) => checkpoint.hasTensor(name),
    shape: (name) => checkpoint.shape(name),
    tensor(name) {
      onProgress({ phase: 'convert', fraction: Math.min(tensorsRead++ / checkpoint.tensorCount, 1) });
      return checkpoint.tensor(name);
    },
  };
  using file = new WeightsFile(join(folder, 'weights.bin'));
  for (const { name, form, build } of plans) {
    const graph = new Graph();
    build(new Scope({ graph, source, file, form: precision === 'fast' ? form : 'fp32' }));
    writeFileSync(join(folder, `${name}.onnx`), graph.serialize());
  }
}

/** Removes outdated conversions, and those that a process left when it was cancelled or killed. */
function removeLeftovers(parent: string, precision: Precision, wanted: string): void {
  for (const name of readdirSync(parent)) {
    const owner = UNFINISHED.exec(name)?.[1];
    const isLeftover = owner ? !isRunning(Number(owner)) : name.startsWith(precision) && join(parent, name) !== wanted;
    if (isLeftover) rmSync(join(parent, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
