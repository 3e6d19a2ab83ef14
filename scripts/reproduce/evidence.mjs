// Measures whether `icot` looks in the right place and answers better for it, and writes that into docs/results.md.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { RunFolder } from '../../src/eval/run-folder';
import { summarise } from '../../src/eval/summary';
import { buildWith, FINDING, NO_PARTNER } from './ablations.mjs';
import { evidenceTables } from './evidence-tables.mjs';
import { options, questionsOf, run } from './runs.mjs';
import { writeSection } from './writing.mjs';

const WITH_BOXES = ['screenshots', 'receipts', 'objects'];
const WITH_ANSWERS = ['screenshots', 'receipts', 'chartqa', 'tabmwp', 'llava-w'];
const WITH_BOTH = WITH_BOXES.filter((set) => WITH_ANSWERS.includes(set));
const SETS = [...new Set([...WITH_BOXES, ...WITH_ANSWERS])];

/** `--items receipts=40/20` takes 40 items, and the first 20 only for the two slow comparisons. */
function limitsOf(set) {
  const [, all = options.limit, slow = all] = new RegExp(`${set}=(\\d+)(?:/(\\d+))?`).exec(options.items ?? '') ?? [];
  return { all, slow };
}

/** The first half of each set is for making decisions. */
function secondHalfOf(set) {
  const source = questionsOf(set);
  const items = readFileSync(source, 'utf8').trim().split('\n').map(JSON.parse);
  const lines = items
    .slice(Math.floor(items.length / 2))
    .map((item) => JSON.stringify({ ...item, image: resolve(dirname(source), item.image) }));
  const path = join(options.out, 'evidence', set, 'questions.jsonl');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines.join('\n'));
  return path;
}

const files = Object.fromEntries(SETS.map((set) => [set, secondHalfOf(set)]));
const variants = Object.fromEntries(SETS.map((set) => [set, {}]));

function measure(sets, name, flags, program = 'dist/cli.js') {
  for (const set of sets) {
    console.error(`\n${set}: ${name}`);
    const out = join(dirname(files[set]), name.replace(/\W+/g, '-'));
    const limit = limitsOf(set)[['full', 'random'].includes(name) ? 'slow' : 'all'];
    run(program, [
      'eval',
      files[set],
      '--out',
      out,
      '--method',
      'icot',
      ...(limit ? ['--limit', limit] : []),
      ...flags,
    ]);
    const folder = RunFolder.open(out);
    variants[set][name] = summarise([{ identity: folder.identity, attempts: folder.readAll() }])[0].variants[0];
  }
}

measure(SETS, 'icot', []);
measure(WITH_ANSWERS, 'full', ['--method', 'direct', '--detail', 'full']);
measure(WITH_ANSWERS, 'direct', ['--method', 'direct']);
measure(WITH_BOTH, 'no look', ['--insert', 'none']);
measure(WITH_BOTH, 'no partner', [], await buildWith(NO_PARTNER));
for (const [part, changes] of Object.entries(FINDING)) {
  measure(WITH_BOXES, part, ['--max-tokens', '1'], await buildWith(changes));
}
measure(WITH_ANSWERS, 'random', ['--attention', 'random']);

await writeSection(join(options.docs, 'results.md'), 'evidence', evidenceTables(variants, Object.keys(FINDING)));
console.error(`\nWrote ${join(options.docs, 'results.md')}`);
