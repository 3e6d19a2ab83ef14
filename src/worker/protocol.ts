import type { Size } from '../image/box';
import type { ImageFile } from '../image/file';
import type { ModelLocation } from '../models/store';
import type { Device } from '../onnx/runtime';
import type { Progress } from '../progress';
import type { ReasoningOptions } from '../reasoning/options';
import type { Question } from '../reasoning/question';
import type { TraceEvent } from '../trace';

export interface ImageInfo extends Size {
  name: string;
}

/** What the inference process can be asked: each call's input, what it sends meanwhile, and its result. */
export interface Calls {
  inspect: { input: { image: ImageFile }; update: never; result: ImageInfo };
  /** Gives a data URL. */
  preview: { input: { image: ImageFile; maxPixels?: number }; update: never; result: string };
  png: { input: { image: ImageFile }; update: never; result: Uint8Array };
  /** Whether the GPU is faster than the CPU. */
  probe: { input: null; update: never; result: boolean };
  convert: { input: { location: ModelLocation }; update: Progress; result: null };
  load: { input: { location: ModelLocation; device: Device }; update: Progress; result: null };
  ask: {
    input: { question: Question<ImageFile>; options: ReasoningOptions };
    update: TraceEvent;
    result: null;
  };
}

export type CallName = keyof Calls;

export type ToWorker<Name extends CallName = CallName> =
  { type: 'call'; name: Name; input: Calls[Name]['input'] } | { type: 'stop' };

export type FromWorker<Name extends CallName = CallName> =
  | { type: 'update'; update: Calls[Name]['update'] }
  | { type: 'result'; result: Calls[Name]['result'] }
  | { type: 'failure'; message: string; isInputError: boolean };
