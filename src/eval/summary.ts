import type { MethodName } from '../reasoning/options';
import { SETTINGS, type SettingName } from '../settings';
import type { Item } from './item';
import { scorerFor } from './metrics';
import { areaShare, covers, pointsAt } from './metrics/regions';
import { type Attempt, differingSettings, type RunIdentity } from './run-folder';
import { differenceInterval, type Interval, mean, scoreInterval } from './statistics';

export interface Run {
  identity: RunIdentity;
  attempts: Attempt[];
}

/** A row of `icot eval --json`, so fields are only ever added. A figure that no item has is null. */
export interface Result {
  method: MethodName;
  /** The method, and the settings that set it apart from the report's other rows. */
  label: string;
  set: string;
  settings: RunIdentity['settings'];
  items: number;
  failed: number;
  score: number | null;
  scoreInterval: Interval | null;
  /** Paired, over the items that both answered. */
  fromDirect: { items: number; difference: number; interval: Interval } | null;
  /** On the usual scale, which is ten times the score's. */
  cider?: number;
  pointing: number | null;
  pointingInterval: Interval | null;
  coverage: number | null;
  coverageInterval: Interval | null;
  area: number | null;
  meanMs: number | null;
}

export interface Outcome extends Attempt {
  score?: number;
}

/** One method under one choice of settings. */
export interface Variant {
  result: Result;
  /** By the item's index. */
  outcomes: Map<number, Outcome>;
}

export interface SetSummary {
  name: string;
  items: Map<number, Item>;
  variants: Variant[];
}

/** Shards merge, since they have one identity. Runs with other settings stand side by side. */
export function summarise(runs: Run[]): SetSummary[] {
  return groupsOf(runs, ({ identity }) => identity.questions.hash).map(summariseSet);
}

function summariseSet(runs: Run[]): SetSummary {
  const { name } = runs[0].identity.questions;
  const byIndex = (attempts: Attempt[]) =>
    attempts.toSorted((a, b) => a.index - b.index || Number(!!a.trace) - Number(!!b.trace));
  const items = new Map(byIndex(runs.flatMap(({ attempts }) => attempts)).map(({ index, item }) => [index, item]));
  const score = scorerFor([...items.values()]);
  const differing = differingSettings(runs.map(({ identity }) => identity.settings));
  const noteOf = ({ identity: { settings } }: Run) =>
    differing
      .filter((setting) => settings[setting] !== SETTINGS[setting as SettingName]?.default)
      .map((setting) => `${setting} ${JSON.stringify(settings[setting])}`)
      .join(', ');

  const columns = groupsOf(runs, noteOf).flatMap((shards) => {
    const attempts = shards.flatMap((shard) => shard.attempts);
    return groupsOf(attempts, ({ method }) => method).map((own) => ({
      method: own[0].method,
      note: noteOf(shards[0]),
      settings: shards[0].identity.settings,
      outcomes: new Map(
        byIndex(own).map((attempt) => [
          attempt.index,
          { ...attempt, score: score(attempt.item, attempt.trace?.answer) },
        ]),
      ),
    }));
  });
  const directs = columns.filter(({ method }) => method === 'direct');
  const variants = columns.map(({ method, note, settings, outcomes }): Variant => {
    const direct = directs.find((column) => column.note === note) ?? directs.at(0);
    const fromDirect = direct && direct.outcomes !== outcomes ? pairedDifference(outcomes, direct.outcomes) : null;
    const label = note ? `${method} (${note})` : method;
    return {
      outcomes,
      result: { method, label, set: name, ...figuresOf([...outcomes.values()]), fromDirect, settings },
    };
  });
  return { name, items, variants };
}

/** A failed item is wrong and has missed its evidence, but has no area or time. */
function figuresOf(outcomes: Outcome[]) {
  const scores = outcomes.flatMap(({ score }) => score ?? []);
  const boxed = outcomes.flatMap(({ item: { boxes }, trace }) => (boxes?.length ? { boxes, trace } : []));
  const [pointing, coverage] = [pointsAt, covers].map((hits) =>
    boxed.map(({ trace, boxes }) => Number(!!trace && hits(trace, boxes))),
  );
  const isCaptioning = outcomes.every(({ item }) => item.metric === 'cider');
  return {
    items: outcomes.length,
    failed: outcomes.filter(({ trace }) => !trace).length,
    score: mean(scores),
    scoreInterval: scoreInterval(scores),
    cider: isCaptioning ? 10 * (mean(scores) ?? 0) : undefined,
    pointing: mean(pointing),
    pointingInterval: scoreInterval(pointing),
    coverage: mean(coverage),
    coverageInterval: scoreInterval(coverage),
    area: mean(boxed.flatMap(({ trace }) => (trace ? areaShare(trace) : []))),
    // Each method is charged for the encodings that it shared with another.
    meanMs: mean(outcomes.flatMap(({ trace }) => (trace ? trace.timings.totalMs + trace.timings.reusedMs : []))),
  };
}

export function pairedDifference(outcomes: Variant['outcomes'], baseline: Variant['outcomes']): Result['fromDirect'] {
  const differences = [...outcomes.values()].flatMap(({ index, score }) => {
    const other = baseline.get(index)?.score;
    return score === undefined || other === undefined ? [] : score - other;
  });
  const difference = mean(differences);
  return difference === null
    ? null
    : { items: differences.length, difference, interval: differenceInterval(differences) };
}

function groupsOf<T>(values: T[], keyOf: (value: T) => string): T[][] {
  const keys = values.map(keyOf);
  return [...new Set(keys)].map((key) => values.filter((_, index) => keys[index] === key));
}
