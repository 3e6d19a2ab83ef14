import { Graph } from './graph';
import { type Device, floats, openSession } from './runtime';

const WIDTH = 512;
const ROWS = 512;
const DEPTH = 16;
/** The probe is in fp32, and a model on the CPU runs in 8 bits, which is at least this much faster. */
const CPU_ADVANTAGE = 2;

/** The time that a chain of matrix products takes, or a throw if the device cannot run it or gets it wrong. */
async function timeProducts(device: Device, depth = DEPTH, runs = 3): Promise<number> {
  const graph = new Graph();
  const matrix = graph.input('matrix', 'float32', [WIDTH, WIDTH]);
  let x = graph.input('x', 'float32', [ROWS, WIDTH]);
  for (let level = 0; level < depth; level++) x = x.op('MatMul', [matrix]);
  graph.output('mean', x.op('ReduceMean', [], { keepdims: 0 }));

  const session = await openSession(graph.serialize(), device);
  const inputs = {
    matrix: floats(new Float32Array(WIDTH * WIDTH).fill(1 / WIDTH), [WIDTH, WIDTH]),
    x: floats(new Float32Array(ROWS * WIDTH).fill(1), [ROWS, WIDTH]),
  };
  const times: number[] = [];
  // The first run compiles shaders.
  for (let run = 0; run < runs; run++) {
    const started = performance.now();
    const { mean } = await session.run(inputs);
    times.push(performance.now() - started);
    if (!(Math.abs(Number(mean.data[0]) - 1) < 1e-2)) throw new Error(`The ${device} gave a wrong result.`);
  }
  return Math.min(...times);
}

/** WebGPU accepts a software adapter without a word, and a small real one can lose to the CPU, so only timing tells. */
export async function gpuIsFaster(): Promise<boolean> {
  return CPU_ADVANTAGE * (await timeProducts('gpu')) < (await timeProducts('cpu'));
}

/** Throws if there is no GPU, before a model is converted for one. */
export async function checkGpu(): Promise<void> {
  await timeProducts('gpu', 1, 1);
}
