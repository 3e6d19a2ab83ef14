export const METHOD_NAMES = ['icot', 'icot-paper', 'staged', 'direct', 'cot', 'ccot', 'ddcot', 'scaffold'] as const;
export const SEARCH_NAMES = ['none', 'best-of-n', 'sentence', 'stage', 'retrace'] as const;
export const ATTENTION_MODES = ['step', 'signal', 'random'] as const;
export const INSERT_MODES = ['zoom', 'patches', 'kv-copy', 'kv-shift', 'none'] as const;

export type MethodName = (typeof METHOD_NAMES)[number];
export type SearchName = (typeof SEARCH_NAMES)[number];

/** How a method looks: whose attention chooses a place, and what goes back into the sequence. */
export interface LookStyle {
  attention: (typeof ATTENTION_MODES)[number];
  insert: (typeof INSERT_MODES)[number];
}

/** A look's style that is left out is the method's own. */
export interface ReasoningOptions extends Partial<LookStyle> {
  method: MethodName;
  search: SearchName;
  patchCount: number | 'auto';
  signalToken: string;
  /** `auto` is the method's own overview. */
  detail: 'auto' | 'full';
  maxTokens: number;
  seed: number;
  demoRegions: 'given' | 'random';
}
