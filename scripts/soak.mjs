// Asks many questions with random stops and model switches. Checks each answer, and prints how memory moves.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import sharp from 'sharp';
import { median } from '../src/median';
import { seededRandom } from '../src/random';
import { DEFAULT_SETTINGS } from '../src/settings';
import { Engine } from '../src/worker/engine';

const text = (value) => ({ type: 'string', default: value });
const { values: options } = parseArgs({
  options: { questions: text('300'), models: text('SmolVLM-256M-Instruct,SmolVLM-500M-Instruct'), device: text('cpu') },
});
const [count, models, random] = [Number(options.questions), options.models.split(','), seededRandom(1)];
const pick = (choices) => choices[Math.floor(random() * choices.length)];

/** Each is about a number of its own, so an answer from another conversation shows. There are more than the worker remembers. */
const conversations = await Promise.all(
  ['4827', '1593', '7061', '3948', '2615', '8304'].map(async (number) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="400"><rect width="400" height="400" fill="#fff"/><text x="110" y="225" font-size="72" font-family="sans-serif">${number}</text></svg>`;
    return {
      number,
      images: [{ name: 'same-name.png', bytes: await sharp(Buffer.from(svg)).png().toBuffer() }],
      earlier: [],
    };
  }),
);

const workerMiB = () =>
  Number(
    /(\d+) .*worker\.js/.exec(
      execFileSync('ps', ['-o', 'rss=,args=', '--ppid', String(process.pid)], { encoding: 'utf8' }),
    )?.[1],
  ) / 1024;

const engine = new Engine(resolve('dist', 'worker.js'));
const tally = { right: 0, stopped: 0, misread: 0, 'of another conversation': 0 };
const samples = [];
let [model, conversation] = [models[0], conversations[0]];
for (let asked = 1; asked <= count; asked++) {
  if (random() < 0.03) model = pick(models.filter((other) => other !== model || models.length === 1));
  if (random() < 0.3) conversation = pick(conversations);
  const { number, images, earlier } = conversation;
  const question = {
    text: pick(['What number is written here?', 'Which number do you see?']),
    images,
    earlier: earlier.slice(-2),
  };
  const settings = {
    ...DEFAULT_SETTINGS,
    model,
    device: options.device,
    method: pick(['direct', 'direct', 'icot']),
    maxTokens: 16,
  };
  const stop = random() < 0.15 ? AbortSignal.timeout(Math.floor(random() * 500)) : new AbortController().signal;
  const trace = await engine.ask(question, settings, { stop }).catch((error) => {
    if (!stop.aborted) throw error;
  });
  const says = (digits) => trace?.answer.replace(/\D/g, '').includes(digits);
  if (conversations.some((other) => other !== conversation && says(other.number))) tally['of another conversation']++;
  else if (!trace || trace.finish === 'stopped') tally.stopped++;
  else tally[says(number) ? 'right' : 'misread']++;
  if (trace?.finish === 'complete') {
    earlier.push({ question: question.text, answer: trace.answer, imageCount: 1 });
    samples.push({
      third: Math.floor((3 * (asked - 1)) / count),
      model,
      worker: workerMiB(),
      parent: process.memoryUsage.rss() / 2 ** 20,
    });
  }
}
engine[Symbol.dispose]();

const byThird = (key, chosen) =>
  [0, 1, 2].map((third) =>
    Math.round(median(chosen.filter((sample) => sample.third === third).map((sample) => sample[key]))),
  );
console.log(tally, '\nMedian MiB in each third of the run:');
console.log('parent', byThird('parent', samples));
for (const name of models)
  console.log(
    name,
    byThird(
      'worker',
      samples.filter((sample) => sample.model === name),
    ),
  );
process.exitCode = tally['of another conversation'] > 0 ? 1 : 0;
