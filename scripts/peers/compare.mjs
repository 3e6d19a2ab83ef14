// Runs ICoT and llama.cpp in turn, with equal threads, on the same questions, and prints how they compare.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { scorerFor } from '../../src/eval/metrics';
import { readQuestions } from '../../src/eval/question-file';
import { differenceInterval, mean } from '../../src/eval/statistics';
import { readImageFile } from '../../src/image/file';
import { median } from '../../src/median';
import { locateModel } from '../../src/models/store';
import { Graph } from '../../src/onnx/graph';
import { floats, openSession } from '../../src/onnx/runtime';
import { threadCount } from '../../src/onnx/threads';
import { DEFAULT_SETTINGS } from '../../src/settings';
import { Engine } from '../../src/worker/engine';
import * as llama from './llama-cpp.mjs';

const SETS = ['receipts', 'screenshots'];
const text = (value) => ({ type: 'string', default: value });
const { values: options } = parseArgs({
  options: { data: text(process.env.ICOT_DATA ?? 'data'), items: text('20'), model: text('auto') },
});
const [threads, maxTokens, stop] = [threadCount(), 48, new AbortController().signal];
const settings = { ...DEFAULT_SETTINGS, model: options.model, device: 'cpu', maxTokens };

/** Evenly spaced over the second half, on which nothing was decided. */
function itemsOf(set) {
  const all = readQuestions(join(options.data, set, 'questions.jsonl'));
  const half = all.slice(all.length / 2);
  const count = Math.min(Number(options.items), half.length);
  return Array.from({ length: count }, (_, index) => half[Math.floor((index * half.length) / count)]);
}

/** Bytes a second, from summing a block that is far larger than any cache. */
async function memoryBandwidth() {
  const graph = new Graph();
  const shape = [2 ** 14, 2 ** 14];
  graph.output('sums', graph.input('block', 'float32', shape).op('ReduceSum', [graph.integers([1])]));
  const session = await openSession(graph.serialize(), 'cpu');
  const block = floats(new Float32Array(shape[0] * shape[1]).fill(1), shape);
  const rates = [];
  while (rates.length < 7) {
    const started = performance.now();
    await session.run({ block });
    rates.push((1000 * block.data.byteLength) / (performance.now() - started));
  }
  return Math.max(...rates);
}

/** In a new process, so that nothing of the image is left from an earlier question. Reading the file counts. */
async function askOurs(engine, { image, question }) {
  engine[Symbol.dispose]();
  await engine.prepare(settings, { stop });
  const started = performance.now();
  const { answer } = await engine.ask({ text: question, images: [await readImageFile(image)] }, settings, { stop });
  return { answer, ms: performance.now() - started };
}

const sets = SETS.map((name) => ({ name, items: itemsOf(name), ours: [], theirs: [] }));
const engine = new Engine(resolve('dist', 'worker.js'));
await engine.prepare(settings, { stop });
llama.build(threads);
const files = llama.convert(locateModel(options.model));

const trials = {};
for (const flashAttention of ['on', 'off']) {
  trials[flashAttention] = await llama.ask(files, sets[0].items[0], { threads, maxTokens, flashAttention });
}
const flashAttention = trials.on.ms < trials.off.ms ? 'on' : 'off';
for (const { name, items, ours, theirs } of sets) {
  for (const item of items) {
    ours.push(await askOurs(engine, item));
    theirs.push(await llama.ask(files, item, { threads, maxTokens, flashAttention }));
    console.error(JSON.stringify({ name, gold: item.answers, ours: ours.at(-1), theirs: theirs.at(-1) }));
  }
}
engine[Symbol.dispose]();
const benchArgs = ['dist/cli.js', 'bench', '--json', '--device', 'cpu', '--model', options.model];
const ours = JSON.parse(execFileSync(process.execPath, benchArgs, { stdio: ['ignore', 'pipe', 'ignore'] }));
const theirs = llama.rates(files, threads);

const row = (name, own, other, digits, ratio) =>
  `| ${name} | ${own.toFixed(digits)} | ${other.toFixed(digits)} | ${ratio} |`;
const times = (ratio, meaning) => `${ratio.toFixed(2)}× ${meaning}`;
const rate = (name, key) => row(name, ours[key], theirs[key], 0, times(ours[key] / theirs[key], 'as fast'));
const setRows = sets.flatMap((set) => {
  const score = scorerFor(set.items);
  const [own, other] = [set.ours, set.theirs].map((runs) => ({
    seconds: mean(runs.map(({ ms }) => ms / 1000)),
    scores: runs.map(({ answer }, index) => score(set.items[index], answer)),
  }));
  const interval = differenceInterval(own.scores.map((value, index) => value - other.scores[index]));
  const difference = `difference in [${interval.map((edge) => edge.toFixed(2)).join(', ')}]`;
  return [
    row(`${set.name}: seconds`, own.seconds, other.seconds, 2, times(own.seconds / other.seconds, 'the time')),
    row(`${set.name}: right, of ${set.items.length}`, mean(own.scores), mean(other.scores), 2, difference),
  ];
});
const tileMs = median(sets.flatMap((set) => set.theirs.map((run) => run.tileMs)));
const [bandwidth, weightBytes] = [await memoryBandwidth(), statSync(files.decoder).size];
console.log(`${ours.model}, ${threads} threads of ${cpus()[0].model.trim()}.
llama.cpp is that of llama-cpp-python ${llama.PACKAGE_VERSION}, in Q8_0, with flash attention ${flashAttention}.

| | ICoT | llama.cpp | |
| --- | --- | --- | --- |
${setRows.join('\n')}
${row('vision, ms a tile', ours.visionMs, tileMs, 0, times(tileMs / ours.visionMs, 'as fast'))}
${rate('prefill, tokens/s', 'prefillTps')}
${rate('decode at 300 tokens, tokens/s', 'decodeTps')}

Memory is read at ${(bandwidth / 1e9).toFixed(0)} GB/s and the decoder has ${(weightBytes / 1e6).toFixed(0)} MB, which limits decoding to ${(bandwidth / weightBytes).toFixed(0)} tokens/s.`);
