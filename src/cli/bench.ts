import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { readImageFile } from '../image/file';
import { threadCount } from '../onnx/threads';
import { parseValue, type Settings, wholeNumber } from '../settings';
import { median } from '../median';
import type { CommandContext } from './context';
import { addSettingFlags, type SettingFlags, settingsFrom } from './flags';
import { printable, printJson, progressListener } from './terminal';

const SAMPLE = fileURLToPath(new URL('../media/sample.png', import.meta.url));
const QUESTIONS = ['What is the error rate?', 'Which service is down?'];
/** Keeps a model that does not stop, such as one with random weights, from drawing the run out. */
const MAX_TOKENS = 32;

interface BenchFlags extends SettingFlags {
  runs: string;
  long?: boolean;
  json?: boolean;
}

export function registerBench(program: Command, context: CommandContext): void {
  const command = program.command('bench').description('measure the speed and memory of a model on this machine');
  addSettingFlags(command, ['model', 'device', 'precision'])
    .option('--runs <N>', 'Each figure is the median of this many.', '3')
    .option('--long', 'Also decode 3,000 tokens in.')
    .option('--json', 'Print the figures as JSON.')
    .action(async (flags: BenchFlags) => {
      const runs = parseValue(wholeNumber(1, 100), flags.runs, '--runs');
      const figures = await bench({ ...settingsFrom(flags), maxTokens: MAX_TOKENS }, runs, !!flags.long, context);
      context.status.clear();
      if (flags.json) printJson(figures);
      else console.log(printable(describe(figures)));
    });
}

async function bench(settings: Settings, runs: number, long: boolean, { engine, status, stop }: CommandContext) {
  await engine.prepare(settings, progressListener(status, stop));
  const images = [await readImageFile(SAMPLE)];
  const starts = [];
  for (let run = 0; run < runs; run++) {
    status.show(`Answering, ${run + 1} of ${runs}…`);
    // A new process has seen nothing of the image.
    engine[Symbol.dispose]();
    const started = performance.now();
    await engine.prepare(settings, { stop });
    const loadMs = performance.now() - started;
    const ask = (text: string, changes?: Partial<Settings>) =>
      engine.ask({ text, images }, { ...settings, ...changes }, { stop });
    const { timings, model, device } = await ask(QUESTIONS[0]);
    await ask(QUESTIONS[0], { method: 'direct', maxTokens: 1 });
    const second = await ask(QUESTIONS[1], { method: 'direct', maxTokens: 1 });
    starts.push({ model, device, ...timings, loadMs, secondMs: second.timings.firstTokenMs });
  }
  status.show('Timing the parts…');
  const speeds = await engine.measure(images[0], { runs, long }, stop);
  const rounded = (value: number, digits = 0) => Number(value.toFixed(digits));
  const [loadMs, firstTokenMs, answerMs, secondFirstTokenMs] = [
    starts.map((start) => start.loadMs),
    starts.map((start) => start.firstTokenMs),
    starts.map((start) => start.totalMs),
    starts.map((start) => start.secondMs),
  ].map((values) => rounded(median(values)));
  return {
    version: 1,
    model: starts[0].model,
    device: starts[0].device,
    threads: threadCount(),
    loadMs,
    visionMs: rounded(speeds.visionMs),
    prefillTps: rounded(speeds.prefillTps, 1),
    decodeTps: rounded(speeds.decodeTps, 1),
    longDecodeTps: speeds.longDecodeTps && rounded(speeds.longDecodeTps, 1),
    // Below zero is noise.
    attentionOverhead: rounded(Math.max(0, speeds.attentionOverhead), 4),
    firstTokenMs,
    answerMs,
    secondFirstTokenMs,
    peakRssMb: rounded(speeds.peakRssMb + process.resourceUsage().maxRSS / 1024),
  };
}

function describe(figures: Awaited<ReturnType<typeof bench>>): string {
  const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;
  const rate = (tokens?: number) => tokens && `${tokens} tokens/s`;
  const rows = Object.entries({
    load: seconds(figures.loadMs),
    'vision, a tile': seconds(figures.visionMs),
    prefill: rate(figures.prefillTps),
    'decode, 300 tokens in': rate(figures.decodeTps),
    'decode, 3,000 tokens in': rate(figures.longDecodeTps),
    'reading attention': `${(100 * figures.attentionOverhead).toFixed(1)}% of a token's time`,
    'first token': seconds(figures.firstTokenMs),
    answer: seconds(figures.answerMs),
    'first token, second direct question': seconds(figures.secondFirstTokenMs),
    'peak memory': `${figures.peakRssMb} MiB`,
  }).flatMap(([name, value]) => (value ? `${name.padEnd(37)}${value}` : []));
  return [`${figures.model} on the ${figures.device.toUpperCase()}, ${figures.threads} threads`, ...rows].join('\n');
}
