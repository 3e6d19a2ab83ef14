// Runs the ICoT paper's experiments and writes their tables into docs/results.md.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluate, icot, options, questionsOf } from './runs.mjs';
import { describeSetup, scoreCell, sweepPlot, table, writeSection } from './writing.mjs';

/** The paper's ROUGE-L on LLaVA-W: Chameleon-7B zero-shot and one-shot, then Qwen2-VL-7B. */
const PAPER = {
  direct: [13.1, 23.9, 32.7, 33.5],
  cot: [20.4, 20.6, 30.7, 31.4],
  ccot: [22.1, 24.5, 29.4, 33.9],
  ddcot: [20.2, 23.1, 31.2, 32.8],
  scaffold: [21.7, 24.7, 31.8, 33.1],
  'icot-paper': [25.2, 27.6, 34.2, 35.7],
};
const METHODS = [...Object.keys(PAPER), 'icot', 'staged'];
const OTHER_SETS = { receipts: 'Receipts', chartqa: 'ChartQA', tabmwp: 'TabMWP' };
const OTHER_SETS_LIMIT = '100';
/** The shares of SmolVLM's 64 cells that the paper's 32, 64, 128 and 256 are of 1,024. */
const PATCH_COUNTS = [2, 4, 8, 16];
const DEMO = ['--demo', 'media/demonstration.json'];

for (const set of ['llava-w', ...Object.keys(OTHER_SETS)]) questionsOf(set);

const zeroShot = evaluate('llava-w', 'zero-shot', METHODS);
const oneShot = evaluate('llava-w', 'one-shot', METHODS, DEMO);
const paperMethod = (run, ...flags) => evaluate('llava-w', run, ['icot-paper'], flags)['icot-paper'];

const modelWritten = join(options.out, 'model-written.json');
if (!existsSync(modelWritten)) {
  icot(
    'ask',
    'media/sample.png',
    'Describe this dashboard in detail.',
    '--method',
    'icot-paper',
    '--save-demo',
    modelWritten,
  );
}

const ablations = [
  ['one-shot, whole', oneShot['icot-paper'], 27.6],
  ['no insertion', paperMethod('no-insertion', ...DEMO, '--insert', 'none'), 24.5],
  ['random patches in the demonstration', paperMethod('random-demo', ...DEMO, '--demo-regions', 'random'), 25.9],
  ['both', paperMethod('both', ...DEMO, '--insert', 'none', '--demo-regions', 'random'), 23.0],
  ['random attention', paperMethod('random-attention', ...DEMO, '--attention', 'random')],
  ['a model-written demonstration', paperMethod('model-written', '--demo', modelWritten), 26.7],
  ['KV-copy', paperMethod('kv-copy', ...DEMO, '--insert', 'kv-copy'), 27.0],
  ['KV-copy, zero-shot', paperMethod('kv-copy-zero-shot', '--insert', 'kv-copy'), 24.7],
  ['KV-copy with shifted keys, zero-shot', paperMethod('kv-shift-zero-shot', '--insert', 'kv-shift')],
];
const sweep = PATCH_COUNTS.map((count) => ({
  count,
  result: paperMethod(`patches-${count}`, ...DEMO, '--patch-count', `${count}`),
}));
const others = Object.keys(OTHER_SETS).map((set) =>
  evaluate(set, 'zero-shot', METHODS, [], options.limit ?? OTHER_SETS_LIMIT),
);

const { items, settings } = zeroShot.direct;
const paperPair = (method, first) =>
  PAPER[method]
    ?.slice(first, first + 2)
    .map((value) => value.toFixed(1))
    .join(' / ') ?? '';
const trialWarning =
  items < 30
    ? `**This is a trial with \`--limit ${items}\`. It shows that the experiments run, and supports no conclusion.**\n\n`
    : '';

mkdirSync(options.docs, { recursive: true });
writeFileSync(join(options.docs, 'patch-count.svg'), sweepPlot(sweep));
await writeSection(
  join(options.docs, 'results.md'),
  'paper',
  `${trialWarning}${describeSetup(settings)}
Scores are out of 100, with 95% intervals. The paper's figures are from 7B models, so compare their order with ours and not their level.

### Methods on LLaVA-W

ROUGE-L on ${items} items.

${table(
  ['method', 'zero-shot', 'one-shot', 'paper, Chameleon-7B: zero / one', 'paper, Qwen2-VL-7B: zero / one'],
  METHODS.map((method) => [
    `\`${method}\``,
    scoreCell(zeroShot[method]),
    scoreCell(oneShot[method]),
    paperPair(method, 0),
    paperPair(method, 2),
  ]),
)}

### Ablations of \`icot-paper\` on LLaVA-W

${table(
  ['variant', 'ROUGE-L', 'paper, Chameleon-7B'],
  ablations.map(([name, result, paper]) => [name, scoreCell(result), paper?.toFixed(1) ?? '']),
)}

### Patch count

One-shot \`icot-paper\`. In the paper, a sixteenth of the cells does best, which is 4 of SmolVLM's 64.

![ROUGE-L against the patch count](patch-count.svg)

${table(['patches', ...PATCH_COUNTS], [['ROUGE-L', ...sweep.map(({ result }) => scoreCell(result))]])}

### Other sets, zero-shot

Accuracy on the first ${others[0].direct.items} items of each.

${table(
  ['method', ...Object.values(OTHER_SETS)],
  METHODS.map((method) => [`\`${method}\``, ...others.map((results) => scoreCell(results[method]))]),
)}`,
);
console.error(`\nWrote ${join(options.docs, 'results.md')}`);
