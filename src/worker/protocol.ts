import type { Box, Size } from '../image/box';
import type { ImageFile } from '../image/file';
import type { Precision } from '../models/precision';
import type { ModelLocation } from '../models/store';
import type { Device } from '../onnx/runtime';
import type { Progress } from '../progress';
import type { ReasoningOptions } from '../reasoning/options';
import type { Question } from '../reasoning/question';
import type { TraceEvent } from '../trace';

export interface ImageInfo extends Size {
  name: string;
  /** Says what of the file is left out. */
  notice?: string;
}

export interface LoadRequest {
  location: ModelLocation;
  device: Device;
  /** Left out, the self-check chooses. */
  precision?: Precision;
  checkImage: string;
}

export interface Speeds {
  visionMs: number;
  prefillTps: number;
  decodeTps: number;
  longDecodeTps?: number;
  attentionOverhead: number;
  peakRssMb: number;
}

/** What the inference process can be asked: each call's input, what it sends meanwhile, and its result. */
export interface Calls {
  inspect: { input: { images: ImageFile[] }; update: never; result: ImageInfo[] };
  /** Gives a data URL. */
  preview: { input: { image: ImageFile; maxPixels?: number }; update: never; result: string };
  png: { input: { image: ImageFile; box?: Box; maxPixels?: number }; update: never; result: Uint8Array };
  /** Whether the GPU is faster than the CPU. */
  probe: { input: null; update: never; result: boolean };
  /** If the model is not loaded, the call is to be made again in a fresh process. */
  load: { input: LoadRequest; update: Progress; result: { isLoaded: boolean; warning?: string } };
  measure: { input: { image: ImageFile; runs: number; long: boolean }; update: never; result: Speeds };
  ask: {
    input: { question: Question<ImageFile>; options: ReasoningOptions };
    update: TraceEvent;
    result: null;
  };
  readAhead: { input: Calls['ask']['input']; update: never; result: null };
}

export type CallName = keyof Calls;

export type ToWorker<Name extends CallName = CallName> =
  { type: 'call'; name: Name; input: Calls[Name]['input'] } | { type: 'stop' };

export type FromWorker<Name extends CallName = CallName> =
  | { type: 'update'; update: Calls[Name]['update'] }
  | { type: 'result'; result: Calls[Name]['result'] }
  | { type: 'failure'; message: string; isInputError: boolean };
