import { InputError } from './errors';
import { type Precision, PRECISIONS } from './models/precision';
import { ATTENTION_MODES, INSERT_MODES, METHOD_NAMES, type ReasoningOptions, SEARCH_NAMES } from './reasoning/options';

export type DeviceChoice = 'auto' | 'cpu' | 'gpu';

export interface Settings extends ReasoningOptions {
  model: string;
  device: DeviceChoice;
  precision?: Precision;
}

export interface Setting<T> {
  default: T;
  description: string;
  /** Completes "It must be …". */
  expected: string;
  /** Stands for the value in the command's help. */
  placeholder: string;
  choices?: readonly string[];
  /** For experiments: the editor has no such setting. */
  flagOnly?: boolean;
  parse(text: string): T | undefined;
}

type Kind<T> = Pick<Setting<T>, 'expected' | 'placeholder' | 'choices' | 'parse'>;

const oneOf = <T extends string>(choices: readonly T[]): Kind<T> => ({
  choices,
  expected: `one of ${choices.join(', ')}`,
  placeholder: choices.join('|'),
  parse: (text) => choices.find((choice) => choice === text.trim().toLowerCase()),
});

export const wholeNumber = (least: number, most: number): Kind<number> => ({
  expected: `a whole number from ${least} to ${most}`,
  placeholder: 'N',
  parse: (text) =>
    /^\s*\d+\s*$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
});

const patchCounts = wholeNumber(1, 4096);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\' };

/** Every setting, declared once. Its flag is its name in kebab case. A test holds the manifest and the docs to this. */
export const SETTINGS: { [Name in keyof Required<Settings>]: Setting<Settings[Name]> } = {
  method: { ...oneOf(METHOD_NAMES), default: 'icot', description: 'How the model reasons.' },
  search: {
    ...oneOf(SEARCH_NAMES),
    default: 'none',
    description: 'How the `staged` method searches among candidates.',
  },
  model: {
    default: 'auto',
    description:
      'A model from `icot models list`, any Hugging Face id of those families, or a folder that holds a checkpoint.',
    expected: "auto, a model's id, or a folder",
    placeholder: 'ID|FOLDER',
    parse: (text) => text.trim() || undefined,
  },
  device: {
    ...oneOf(['auto', 'cpu', 'gpu']),
    default: 'auto',
    description: 'Where the model runs. `auto` takes the GPU if it works and is faster than the CPU.',
  },
  patchCount: {
    default: 'auto',
    description: 'How much a step looks at: this many cells of the overview, or a window of that area.',
    expected: `auto or ${patchCounts.expected}`,
    placeholder: 'N',
    parse: (text) => (text.trim().toLowerCase() === 'auto' ? 'auto' : patchCounts.parse(text)),
  },
  signalToken: {
    default: '\n',
    description: 'The text that ends a step and starts the next look. `\\n` means a line break.',
    expected: 'some text, such as \\n or a full stop',
    placeholder: 'TEXT',
    parse: (text) => text.replace(/\\([nt\\])/g, (_, letter: string) => ESCAPES[letter]) || undefined,
  },
  maxTokens: {
    ...wholeNumber(1, 8192),
    default: 400,
    description: 'The most tokens that the model writes for its reasoning, and for a separate final answer.',
  },
  detail: {
    ...oneOf(['auto', 'full']),
    default: 'auto',
    description: "`auto` starts from a small overview. `full` encodes every tile, as the model's publisher does.",
  },
  seed: { ...wholeNumber(0, 2 ** 32 - 1), default: 0, description: 'Seeds whatever a method leaves to chance.' },
  attention: {
    ...oneOf(ATTENTION_MODES),
    default: undefined,
    flagOnly: true,
    description: "Which map chooses a region, in place of the method's own.",
  },
  insert: {
    ...oneOf(INSERT_MODES),
    default: undefined,
    flagOnly: true,
    description: "What goes back into the sequence, in place of the method's own.",
  },
  precision: {
    ...oneOf(PRECISIONS),
    default: undefined,
    flagOnly: true,
    description: "The form of the model's matrices, in place of the one that its self-check chose.",
  },
  demoRegions: {
    ...oneOf(['given', 'random']),
    default: 'given',
    flagOnly: true,
    description: 'Whether a demonstration shows its own regions or random ones of the same size.',
  },
};

/** `icot.unloadAfterSeconds`. It is no part of a question's settings, since the command ends when it is done. */
export const UNLOAD_AFTER: Setting<number> = {
  ...wholeNumber(0, 604_800),
  default: 600,
  description: 'How long an unused model stays in memory. With 0 it stays until the window closes.',
};

export type SettingName = keyof Settings;
export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** `label` is the value's name where the person typed it. */
export function parseValue<T>(kind: Pick<Setting<T>, 'expected' | 'parse'>, value: unknown, label: string): T {
  const parsed = typeof value === 'string' || typeof value === 'number' ? kind.parse(String(value)) : undefined;
  if (parsed === undefined) throw new InputError(`${label} is ${JSON.stringify(value)}. It must be ${kind.expected}.`);
  return parsed;
}

export function readSettings(
  valueOf: (name: SettingName) => unknown,
  labelOf: (name: SettingName) => string,
): Settings {
  const entries = SETTING_NAMES.map((name) => {
    const setting: Setting<unknown> = SETTINGS[name];
    const value = valueOf(name);
    return [name, value === undefined ? setting.default : parseValue(setting, value, labelOf(name))];
  });
  return Object.fromEntries(entries) as Settings;
}

export const DEFAULT_SETTINGS = readSettings(() => undefined, String);
