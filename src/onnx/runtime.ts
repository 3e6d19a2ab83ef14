import { createRequire } from 'node:module';
import type * as Ort from 'onnxruntime-node';
import { describeMissingLibrary, messageOf } from '../errors';
import { threadCount } from './threads';

export type Device = 'cpu' | 'gpu';
export type Session = Ort.InferenceSession;
export type Tensor = Ort.Tensor;
export type Tensors = Record<string, Tensor>;

let loaded: typeof Ort | undefined;

/** Loads onnxruntime on first use, after its telemetry has been turned off. */
function ort(): typeof Ort {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  try {
    loaded ??= createRequire(import.meta.url)('onnxruntime-node') as typeof Ort;
  } catch (error) {
    throw new Error(`${describeMissingLibrary('onnxruntime')} (${messageOf(error)})`, { cause: error });
  }
  loaded.env.logLevel = 'fatal';
  return loaded;
}

export const checkRuntime = (): void => void ort();

export const floats = (data: Float32Array, shape: number[]): Tensor => new (ort().Tensor)('float32', data, shape);

export const int32s = (values: number[], shape = [values.length]): Tensor => new (ort().Tensor)('int32', values, shape);

export const int64s = (values: number[]): Tensor => new (ort().Tensor)('int64', values.map(BigInt), [values.length]);

export const dataOf = (tensor: Tensor): Float32Array => tensor.data as Float32Array;

export interface SessionStyle {
  /** Outputs that stay in the GPU's memory. Reading one of them would abort the process. */
  keptOnDevice?: string[];
  /** Allocates each tensor by itself, which is slower. */
  isLarge?: boolean;
}

export function openSession(graph: string | Uint8Array, device: Device, style: SessionStyle = {}): Promise<Session> {
  const { keptOnDevice = [], isLarge = false } = style;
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
      : {
          executionProviders: ['cpu'],
          intraOpNumThreads: threadCount(),
          // The graphs are written as they should run, and looking for improvements takes most of the loading time.
          graphOptimizationLevel: 'disabled',
          // Each session has its own threads, which would otherwise spin on while another session works.
          extra: { session: { force_spinning_stop: '1' } },
        };
  // A memory pattern is one block for each shape of input, and our shapes change all the time.
  Object.assign(options, { logSeverityLevel: 4, enableMemPattern: false, enableCpuMemArena: !isLarge });
  const { InferenceSession } = ort();
  return typeof graph === 'string' ? InferenceSession.create(graph, options) : InferenceSession.create(graph, options);
}
