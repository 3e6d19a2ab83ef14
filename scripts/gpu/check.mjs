// Checks and times the GPU on random weights at real size, beside transformers on the same card. It needs no network.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { wholeBox } from '../../src/image/box';
import { loadModel } from '../../src/models/load';
import { locateModel } from '../../src/models/store';
import { user } from '../../src/reasoning/inquiry';
import { klDivergence, largestDifference, NEVER, samplePicture, settled } from '../../test/support/real-model.mjs';

const text = (value) => ({ type: 'string', default: value });
const { values: options } = parseArgs({
  options: {
    shapes: text('SmolVLM-500M,Qwen3-VL-2B,Qwen2-VL-7B'),
    python: text('python3'),
    compare: { type: 'string' },
  },
});
process.env.ICOT_HOME = resolve('out', 'gpu-check', 'store');
const output = (program, ...args) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/** Of this process, and of the whole card where NVIDIA's tool can tell. */
function memoryMiB() {
  const { stdout } = spawnSync('nvidia-smi', ['--query-gpu=memory.used', '--format=csv,noheader,nounits'], {
    encoding: 'utf8',
  });
  return `${Math.round(process.memoryUsage.rss() / 2 ** 20)}${stdout ? ` + ${parseInt(stdout)} on the card` : ''}`;
}

/** A session that would run any node on the CPU fails to open, so getting here shows that none falls back. */
async function compare(folder) {
  const picture = await samplePicture();
  const read = async (model) => {
    const sequence = model.start(NEVER);
    const view = await model.see(picture, wholeBox(picture), 'glance', NEVER);
    return { sequence, ...(await settled(sequence.append(model.prompt([user(view, 'What is the error rate?')])))) };
  };
  const expected = await read(await loadModel(locateModel(folder), { device: 'cpu', precision: 'safe' }));
  const gpu = await loadModel(locateModel(folder), { device: 'gpu' });
  const found = await read(gpu);
  const [divergence, attentionError] = [
    klDivergence(expected.logits, found.logits),
    largestDifference(expected.attention, found.attention),
  ];
  console.log(
    `against the CPU: KL ${divergence.toExponential(1)}, attention within ${attentionError.toExponential(1)}`,
  );
  if (!(divergence < 0.02 && attentionError < 5e-3)) process.exitCode = 1;

  const memoryOver = async (count, work) => {
    const readings = [];
    for (let done = 1; done <= count; done++) {
      await work();
      if (done % (count / 4) === 0) readings.push(memoryMiB());
    }
    return readings.join(', ');
  };
  console.log(`MiB over 500 tokens: ${await memoryOver(500, () => found.sequence.append([found.best]))}`);
  console.log(
    `MiB over 20 questions: ${await memoryOver(20, async () => (await read(gpu)).sequence[Symbol.dispose]())}`,
  );
}

function check(shape) {
  const folder = resolve('out', 'gpu-check', shape);
  if (!existsSync(folder)) output(process.execPath, 'scripts/random-model/write.mjs', shape, folder);
  console.log(`\n${shape}, with random weights`);
  // In a process of its own, since only ending one unloads a model.
  execFileSync(process.execPath, [fileURLToPath(import.meta.url), '--compare', folder], { stdio: 'inherit' });
  const ours = JSON.parse(
    output(
      process.execPath,
      'dist/cli.js',
      'bench',
      '--model',
      folder,
      '--device',
      'gpu',
      '--precision',
      'fast',
      '--json',
    ),
  );
  console.log(ours);
  try {
    const theirs = JSON.parse(output(options.python, join('scripts', 'gpu', 'transformers_rate.py'), folder));
    console.log(
      `transformers on ${theirs.device}: ${theirs.decodeTps} tokens/s. ICoT decodes ${(ours.decodeTps / theirs.decodeTps).toFixed(2)}× as fast.`,
    );
  } catch {
    console.log('transformers did not run. Give --python an interpreter that has torch and transformers.');
  }
}

if (options.compare) await compare(options.compare);
else options.shapes.split(',').forEach(check);
