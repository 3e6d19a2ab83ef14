import type { Box } from '../image/box';

export const METRIC_NAMES = ['choice', 'relaxed', 'contains', 'rouge-l', 'vqa', 'cider'] as const;
export type MetricName = (typeof METRIC_NAMES)[number];

export interface Item {
  id: string;
  /** A path that can be opened. */
  image: string;
  question: string;
  choices?: string[];
  /** The right answers, or the references. With `choices`, the right option's text. */
  answers: string[];
  /** Absent if the item has no answer. */
  metric?: MetricName;
  /** Where the evidence is. Any one of them counts. */
  boxes?: Box[];
}

/** An item as a file gives it, before anything is checked. */
export interface Row {
  /** Such as "line 7". */
  where: string;
  fields: Record<string, unknown>;
  /** Set if the row could not be read at all. */
  problem?: string;
  /** From a spreadsheet whose numbers have decimal commas. */
  hasDecimalCommas?: boolean;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
