import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const text = (value) => ({ type: 'string', ...(value && { default: value }) });

export const { values: options } = parseArgs({
  options: {
    data: text(process.env.ICOT_DATA ?? 'data'),
    out: text(join('icot-eval', 'reproduce')),
    docs: text('docs'),
    limit: text(),
    items: text(),
    model: text('auto'),
    device: text('auto'),
    precision: text(),
    'max-tokens': text('200'),
  },
});

export function questionsOf(set) {
  const path = join(options.data, set, 'questions.jsonl');
  if (existsSync(path)) return path;
  console.error(`There is no ${path}. Give the question sets' folder with --data: see docs/results.md.`);
  process.exit(2);
}

export const icot = (...args) => run('dist/cli.js', args);

export function run(program, args) {
  const flags = ['model', 'device', 'precision', 'max-tokens'].flatMap((name) =>
    options[name] ? [`--${name}`, options[name]] : [],
  );
  try {
    return execFileSync(process.execPath, [program, args[0], ...flags, ...args.slice(1)], {
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: 1e8,
    });
  } catch (error) {
    // The command has said what went wrong.
    process.exit(error.status ?? 1);
  }
}

/** Each method's result. A run that was interrupted, or made with a lower limit, is taken up where it ended. */
export function evaluate(set, name, methods, flags = [], limit = options.limit) {
  console.error(`\n${set}: ${name}`);
  const out = join(options.out, set, name);
  icot(
    'eval',
    questionsOf(set),
    '--method',
    methods.join(),
    '--out',
    out,
    ...(limit ? ['--limit', limit] : []),
    ...flags,
  );
  const { results } = JSON.parse(readFileSync(join(out, 'results.json'), 'utf8'));
  return Object.fromEntries(results.map((result) => [result.method, result]));
}
