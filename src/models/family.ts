import type { Checkpoint } from '../hub/checkpoint';
import type { Session } from '../onnx/runtime';
import type { Budget } from './catalogue';
import type { ChatStyle } from './chat';
import type { DecoderConfig } from './decoder-graph';
import type { Scope } from './scope';
import type { VisionModel } from './seam';

export interface Eyes {
  see: VisionModel['see'];
  frame: VisionModel['frame'];
}

/** All that is particular to one checkpoint's architecture. The decoder and the tokenizer are common to all. */
export interface Architecture {
  decoder: DecoderConfig;
  /** The checkpoint's module that holds the decoder's layers and embeddings. */
  textModule: string;
  chat: ChatStyle;
  buildVision(root: Scope): void;
  /** `embed` gives a vocabulary id's embedding. */
  openEyes(vision: Session, embed: (id: number) => Float32Array): Eyes;
}

export type Family = (checkpoint: Checkpoint, budget: Budget) => Architecture;
