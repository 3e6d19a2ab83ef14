import type { Detail } from '../models/seam';

export const METHOD_NAMES = ['icot', 'icot-paper', 'direct'] as const;
export const ATTENTION_MODES = ['step', 'signal', 'random'] as const;
export const INSERT_MODES = ['zoom', 'patches', 'none'] as const;

export type MethodName = (typeof METHOD_NAMES)[number];

/** How a method looks: whose attention chooses a place, and what goes back into the sequence. */
export interface LookStyle {
  attention: (typeof ATTENTION_MODES)[number];
  insert: (typeof INSERT_MODES)[number];
}

/** A look's style that is left out is the method's own. */
export interface ReasoningOptions extends Partial<LookStyle> {
  method: MethodName;
  patchCount: number | 'auto';
  signalToken: string;
  detail: Detail;
  maxTokens: number;
  seed: number;
}
