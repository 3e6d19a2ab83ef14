import type { Interval } from './statistics';
import type { Result } from './summary';

const plain = (value: number) => value.toFixed(3);
const signed = (value: number) => `${value >= 0 ? '+' : ''}${plain(value)}`;

function estimate(value: number | null | undefined, interval: Interval | null | undefined, format = plain): string {
  if (value === null || value === undefined) return '';
  return interval ? `${format(value)} [${interval.map(format).join(', ')}]` : format(value);
}

const COLUMNS: Record<string, (result: Result) => string> = {
  method: ({ label }) => label,
  items: ({ items }) => String(items),
  failed: ({ failed }) => String(failed),
  'score [95%]': (result) => estimate(result.score, result.scoreInterval),
  'against direct': ({ fromDirect }) => estimate(fromDirect?.difference, fromDirect?.interval, signed),
  CIDEr: ({ cider }) => estimate(cider, null),
  pointing: (result) => estimate(result.pointing, result.pointingInterval, (value) => value.toFixed(2)),
  coverage: (result) => estimate(result.coverage, result.coverageInterval, (value) => value.toFixed(2)),
  area: ({ area }) => area?.toFixed(2) ?? '',
  seconds: ({ meanMs }) => (meanMs === null ? '' : (meanMs / 1000).toFixed(1)),
};

/** A header and a row for each result, without the columns that would be empty. */
export function resultTable(results: Result[]): string[][] {
  const columns = Object.entries(COLUMNS).filter(([, cellOf]) => results.some(cellOf));
  return [columns.map(([title]) => title), ...results.map((result) => columns.map(([, cellOf]) => cellOf(result)))];
}
