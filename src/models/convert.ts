import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors';
import type { Checkpoint } from '../hub/checkpoint';
import { Graph } from '../onnx/graph';
import { WeightsFile } from '../onnx/weights-file';
import type { OnProgress } from '../progress';
import type { Forms } from './precision';
import { Scope, type TensorSource } from './scope';

/** Raise this when the graphs change, so that stored ones are rebuilt from the downloaded weights. */
const GRAPH_VERSION = 2;
export const WEIGHTS_FILE = 'weights.bin';
const SEAL_FILE = 'seal.json';
const UNFINISHED = /^unfinished-(\d+)$/;

export interface GraphPlan {
  name: string;
  forms: Forms;
  build: (root: Scope) => void;
}

export interface Conversion {
  checkpoint: Checkpoint;
  plans: GraphPlan[];
  /** Tells this conversion from others of the same checkpoint. */
  variant: string;
  /** Holds this checkpoint's conversions and nothing else. */
  parent: string;
  onProgress: OnProgress;
}

/** Ends the name of all that is stored of these weights with these graphs. */
export const editionOf = (checkpoint: Checkpoint): string => `v${GRAPH_VERSION}-${checkpoint.fingerprint.slice(0, 16)}`;

/** Gives the folder that holds a checkpoint's graphs, building them if need be. It appears whole or not at all. */
export function convertOnce(conversion: Conversion): string {
  const { checkpoint, variant, parent } = conversion;
  const folder = join(parent, `${variant}-${editionOf(checkpoint)}`);
  if (existsSync(folder)) {
    if (isIntact(folder)) return folder;
    rmSync(folder, { recursive: true, force: true });
  }

  const unfinished = join(parent, `unfinished-${process.pid}`);
  mkdirSync(unfinished, { recursive: true });
  removeLeftovers(parent, editionOf(checkpoint));
  try {
    writeGraphs(conversion, unfinished);
    writeFileSync(join(unfinished, SEAL_FILE), sealOf(unfinished));
    renameSync(unfinished, folder);
  } catch (error) {
    rmSync(unfinished, { recursive: true, force: true });
    // Another process may have finished the same conversion first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

export function removeConversion(checkpoint: Checkpoint, parent: string, variant: string): void {
  try {
    const names = readdirSync(parent).filter(
      (name) => name.startsWith(`${variant}-`) && name.endsWith(editionOf(checkpoint)),
    );
    for (const name of names) rmSync(join(parent, name), { recursive: true, force: true });
  } catch {
    // Windows keeps a file that is open. It goes with the model.
  }
}

function writeGraphs({ checkpoint, plans, onProgress }: Conversion, folder: string): void {
  let [valuesRead, percent] = [0, -1];
  const counted = (values: Float32Array) => {
    const done = Math.min(100, Math.floor((100 * (valuesRead += values.length)) / checkpoint.valueCount));
    if (done > percent) onProgress({ phase: 'convert', fraction: (percent = done) / 100 });
    return values;
  };
  const source: TensorSource = {
    hasTensor: (name) => checkpoint.hasTensor(name),
    shape: (name) => checkpoint.shape(name),
    rows: (name, first, count) => counted(checkpoint.rows(name, first, count)),
  };
  using file = new WeightsFile(join(folder, WEIGHTS_FILE));
  for (const { name, forms, build } of plans) {
    const graph = new Graph();
    build(new Scope({ graph, source, file, forms }));
    writeFileSync(join(folder, `${name}.onnx`), graph.serialize());
  }
}

/** Changes when a file is lost, cut or written to. Hashing gigabytes at each start would cost more than loading. */
function sealOf(folder: string): string {
  const names = readdirSync(folder).filter((name) => name === WEIGHTS_FILE || name.endsWith('.onnx'));
  const stampOf = (name: string) => {
    const { size, mtimeMs } = statSync(join(folder, name));
    return [name, size, Math.floor(mtimeMs)];
  };
  return JSON.stringify(names.sort().map(stampOf));
}

function isIntact(folder: string): boolean {
  const seal = join(folder, SEAL_FILE);
  return existsSync(seal) && readFileSync(seal, 'utf8') === sealOf(folder);
}

/** Removes outdated conversions, and those that a process left when it was cancelled or killed. */
function removeLeftovers(parent: string, edition: string): void {
  for (const name of readdirSync(parent)) {
    const owner = UNFINISHED.exec(name)?.[1];
    const isLeftover = owner ? !isRunning(Number(owner)) : !name.includes(edition);
    if (isLeftover) rmSync(join(parent, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container without an init process, one that was killed stays a zombie for good.
    return process.platform !== 'linux' || !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
