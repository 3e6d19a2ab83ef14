import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type * as Ort from 'onnxruntime-node';

export type Device = 'cpu' | 'gpu';
export type Session = Ort.InferenceSession;
export type Tensor = Ort.Tensor;
export type Tensors = Record<string, Tensor>;

let loaded: typeof Ort | undefined;

/** Loads onnxruntime on first use, after its telemetry has been turned off. */
function ort(): typeof Ort {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  loaded ??= createRequire(import.meta.url)('onnxruntime-node') as typeof Ort;
  loaded.env.logLevel = 'fatal';
  return loaded;
}

export const floats = (data: Float32Array, shape: number[]): Tensor => new (ort().Tensor)('float32', data, shape);

export const int32s = (values: number[], shape = [values.length]): Tensor => new (ort().Tensor)('int32', values, shape);

export const int64s = (values: number[]): Tensor => new (ort().Tensor)('int64', values.map(BigInt), [values.length]);

export const dataOf = (tensor: Tensor): Float32Array => tensor.data as Float32Array;

/** `keptOnDevice` names the outputs that stay in the GPU's memory. Reading one of them would abort the process. */
export function openSession(graph: string | Uint8Array, device: Device, keptOnDevice: string[] = []): Promise<Session> {
  const options: Ort.InferenceSession.SessionOptions =
    device === 'gpu'
      ? {
          executionProviders: ['webgpu'],
          // A node on the CPU would move data back and forth at each token. Failing to load is the lesser harm.
          extra: { session: { disable_cpu_ep_fallback: '1' } },
          ...(keptOnDevice.length > 0 && {
            preferredOutputLocation: Object.fromEntries(keptOnDevice.map((name) => [name, 'gpu-buffer'])),
          }),
        }
      : { executionProviders: ['cpu'], ...cpuThreads() };
  options.logSeverityLevel = 4;
  const { InferenceSession } = ort();
  return typeof graph === 'string' ? InferenceSession.create(graph, options) : InferenceSession.create(graph, options);
}

/** onnxruntime's default is a thread for each physical core, whether or not this process may use them all. */
function cpuThreads(): Ort.InferenceSession.SessionOptions {
  return availableParallelism() <= 4 ? { intraOpNumThreads: availableParallelism() } : {};
}
