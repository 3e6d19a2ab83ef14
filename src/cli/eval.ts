import { join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../errors';
import { readQuestions } from '../eval/question-file';
import { evaluate, hashOf, identify, type Plan, type RunListener } from '../eval/run';
import { RunFolder } from '../eval/run-folder';
import { METHOD_NAMES, type MethodName } from '../reasoning/options';
import { parseValue, SETTING_NAMES, SETTINGS, wholeNumber } from '../settings';
import type { CommandContext } from './context';
import { DEMO_HELP, demonstrationFrom } from './demonstration';
import { addSettingFlags, type SettingFlags, settingsFrom } from './flags';
import { publish } from './report';
import { prepareOutput, progressListener, type StatusLine } from './terminal';

const BAR_WIDTH = 24;

interface EvalFlags extends SettingFlags {
  method: string;
  limit?: string;
  shard?: string;
  demo?: string;
  out?: string;
  json?: boolean;
}

export function registerEval(program: Command, context: CommandContext): void {
  const command = program
    .command('eval')
    .description('compare methods on a file of questions')
    .argument('<FILE>')
    .option('--method <a,b>', `Any of ${METHOD_NAMES.join(', ')}, or all.`, 'icot,direct')
    .option('--limit <N>', 'Only the first N items.')
    .option('--shard <I/N>', 'Only the Ith of N equal parts of them.')
    .option('--demo <FILE>', DEMO_HELP)
    .option(
      '--out <DIR>',
      'Where results are kept, and resumed from. Default: a folder in icot-eval for these questions and settings.',
    )
    .option('--json', 'Print the results as JSON.');
  addSettingFlags(
    command,
    SETTING_NAMES.filter((name) => name !== 'method'),
  ).action((path: string, flags: EvalFlags) => run(path, flags, context));
}

async function run(path: string, flags: EvalFlags, context: CommandContext): Promise<void> {
  const { engine, status, stop } = context;
  const methods = methodsIn(flags.method);
  const settings = settingsFrom({ ...flags, method: undefined });
  const limit = flags.limit === undefined ? undefined : parseValue(wholeNumber(1, 1e9), flags.limit, '--limit');
  const items = readQuestions(path);
  const wanted = shardOf([...items.entries()].slice(0, limit), flags.shard);
  const plan: Plan = { items: wanted, methods, settings, demonstration: await demonstrationFrom(flags, engine) };

  const identity = identify(path, items, plan);
  const out =
    flags.out ?? join('icot-eval', `${identity.questions.name}-${hashOf(JSON.stringify(identity)).slice(0, 8)}`);
  prepareOutput(join(out, 'run.json'));
  const folder = RunFolder.startOrResume(out, identity);
  const attempts = await evaluate(plan, folder, engine, {
    ...progressListener(status, stop),
    onAttempt: progressBar(status),
  });
  attempts.sort((a, b) => methods.indexOf(a.method) - methods.indexOf(b.method));
  publish([{ folder, identity, attempts }], out, flags.json, context);
}

function methodsIn(list: string): MethodName[] {
  if (list.trim().toLowerCase() === 'all') return [...METHOD_NAMES];
  return [...new Set(list.split(',').map((name) => parseValue(SETTINGS.method, name, '--method')))];
}

/** Parts are runs of neighbouring items, which often share an image. Part 0 is part N, for schedulers that count from 0. */
function shardOf<T>(items: T[], shard = '1/1'): T[] {
  const [, part, parts] = (/^(\d+)\/(\d+)$/.exec(shard.trim()) ?? []).map(Number);
  if (!(parts >= 1 && part <= parts))
    throw new InputError(`--shard is "${shard}". It must be I/N with I at most N, such as 2/8.`);
  const edge = (count: number) => Math.floor((items.length * count) / parts);
  return items.slice(edge((part || parts) - 1), edge(part || parts));
}

function progressBar(status: StatusLine): RunListener['onAttempt'] {
  return ({ done, total, msLeft, failure }) => {
    if (failure) status.say(`${failure.item.id} failed with ${failure.method}: ${failure.error}`);
    const filled = Math.round((BAR_WIDTH * done) / total);
    const left = msLeft ? `, ${formatDuration(msLeft)} left` : '';
    status.show(`[${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}] ${done}/${total}${left}`, String(filled));
  };
}

function formatDuration(ms: number): string {
  const [seconds, minutes] = [Math.ceil(ms / 1000), Math.round(ms / 60_000)];
  if (seconds < 100) return `${seconds} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
