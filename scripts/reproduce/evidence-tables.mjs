import { mean } from '../../src/eval/statistics';
import { pairedDifference } from '../../src/eval/summary';
import { describeSetup, table } from './writing.mjs';

const NAMES = { chartqa: 'ChartQA', tabmwp: 'TabMWP', 'llava-w': 'LLaVA-W' };

const plain = (value) => value.toFixed(2);
const signed = (value) => `${value <= -0.005 ? '−' : '+'}${plain(Math.abs(value))}`;

const figure = (variant, name) =>
  variant?.result[`${name}Interval`]
    ? `${plain(variant.result[name])} [${variant.result[`${name}Interval`].map(plain).join(', ')}]`
    : '';

function gainOver(other, { icot }) {
  const paired = other && pairedDifference(icot.outcomes, other.outcomes);
  return paired ? `${signed(paired.difference)} [${paired.interval.map(signed).join(', ')}]` : '';
}

/** On the items that both ran, each charged for all the work on its image. */
function timeAgainstFull({ icot, full }) {
  if (!full) return '';
  const seconds = ({ outcomes }) => {
    const timings = [...full.outcomes.keys()].map((index) => outcomes.get(index).trace.timings);
    return mean(timings.map(({ totalMs, reusedMs }) => totalMs + reusedMs)) / 1000;
  };
  return `${plain(seconds(icot) / seconds(full))} (${seconds(icot).toFixed(0)} s of ${seconds(full).toFixed(0)})`;
}

function doubts(sets) {
  const outcomes = sets.flatMap(({ icot }) => [...icot.outcomes.values()]);
  const rightOf = (unsure) => {
    const own = outcomes.filter(({ trace }) => !!trace?.unsure === unsure);
    return `${own.filter(({ score }) => score === 1).length} of the ${own.length}`;
  };
  return `On screenshots and receipts, ${rightOf(true)} answers that were marked as unsure were right, and ${rightOf(false)} others.`;
}

const MAIN_ROWS = {
  'items; those compared with every tile and with random': ({ icot, full }) =>
    [icot, full].flatMap((run) => run?.result.items ?? []).join('; '),
  'a region holds the evidence': ({ icot }) => figure(icot, 'coverage'),
  'share of the image in regions': ({ icot }) => (icot.result.area === null ? '' : plain(icot.result.area)),
  'the first focus points at it': ({ icot }) => figure(icot, 'pointing'),
  score: ({ icot }) => figure(icot, 'score'),
  'against reading every tile': (runs) => gainOver(runs.full, runs),
  'against `--attention random`': (runs) => gainOver(runs.random, runs),
  'against `direct`': (runs) => gainOver(runs.direct, runs),
  'time against reading every tile': timeAgainstFull,
};

/** `variants` holds each set's runs by name, and `parts` names the runs that lack a part of the search. */
export function evidenceTables(variants, parts) {
  const across = (sets, rows) =>
    table(
      ['', ...sets.map((set) => NAMES[set] ?? set)],
      Object.entries(rows).map(([name, cell]) => [name, ...sets.map((set) => cell(variants[set]))]),
    );
  const setsWith = (run) => Object.keys(variants).filter((set) => variants[set][run]);
  const finding = (name) => (runs) => ['pointing', 'coverage'].map((key) => plain(runs[name].result[key])).join(' / ');
  return `${describeSetup(variants.receipts.icot.result.settings)} Brackets hold 95% intervals, and differences are paired.

${across(Object.keys(variants), MAIN_ROWS)}

${doubts([variants.screenshots, variants.receipts])}

### What each part adds

Pointing / coverage of the first look, on the same items, with one part taken out:

${across(setsWith(parts[0]), { 'the whole method': finding('icot'), ...Object.fromEntries(parts.map((part) => [`without ${part}`, finding(part)])) })}

The whole method's score, less that of:

${across(setsWith('no look'), {
  'the survey with no close-up (`--insert none`)': (runs) => gainOver(runs['no look'], runs),
  'a step written without the close-up alone': (runs) => gainOver(runs['no partner'], runs),
})}`;
}
