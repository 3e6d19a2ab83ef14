import { Graph } from './graph';
import { dataOf, type Device, floats, openSession } from './runtime';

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

/** From this many tokens on, fused attention on WebGPU takes a shader that some drivers get wrong, Mesa's lavapipe among them. */
export const LONG_ATTENTION = 32;

export async function longAttentionWorksOnGpu(): Promise<boolean> {
  const graph = new Graph();
  const shape = [1, LONG_ATTENTION + 8, 64];
  const x = graph.input('x', 'float32', shape);
  graph.output('attended', x.mul(graph.scalar(0.2)).op('com.microsoft.MultiHeadAttention', [x, x], { num_heads: 1 }));
  const inputs = {
    x: floats(
      new Float32Array(shape[1] * shape[2]).map((_, index) => Math.sin(index ** 2)),
      shape,
    ),
  };
  const on = async (device: Device) =>
    dataOf((await (await openSession(graph.serialize(), device)).run(inputs)).attended);
  const [expected, found] = [await on('cpu'), await on('gpu')];
  return expected.every((value, index) => Math.abs(value - found[index]) < 1e-3);
}
