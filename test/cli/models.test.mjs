// The store, end to end, with tiny random models on a hub of our own.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeRandomModel } from '../../scripts/random-model/write.mjs';
import { CATALOGUE } from '../../src/models/catalogue';
import { automaticModel, checkFit, needsOfEntry } from '../../src/models/fit';
import { icot, SAMPLE, scratchFolder, startIcot } from '../support/cli.mjs';
import { COMMIT, serveModel } from '../support/hub.mjs';

const ID = 'maker/fine-tune';
const QUICK = ['--method', 'direct', '--max-tokens', '4', '--device', 'cpu', '--json'];

async function setUp({ shape = 'tiny-qwen2-vl', change, config, ...hubOptions } = {}) {
  const folder = scratchFolder(onTestFinished);
  const published = writeRandomModel(shape, join(folder, 'published'), change);
  const configPath = join(published, 'config.json');
  writeFileSync(configPath, JSON.stringify({ ...JSON.parse(readFileSync(configPath, 'utf8')), ...config }));
  const { url, requests } = await serveModel(published, hubOptions);
  const env = { ICOT_HOME: join(folder, 'мои модели 模型'), HF_ENDPOINT: url, HF_HUB_CACHE: join(folder, 'hf') };
  const args = (model = ID, ...more) => ['ask', SAMPLE, 'Why?', '--model', model, ...QUICK, ...more];
  const stored = (pattern) =>
    readdirSync(env.ICOT_HOME, { recursive: true })
      .filter((path) => pattern.test(path))
      .map((path) => join(env.ICOT_HOME, path));
  const weightRequests = () => requests.filter((request) => request.startsWith('weights'));
  return {
    folder,
    published,
    env,
    requests,
    weightRequests,
    stored,
    args,
    ask: (...more) => icot(args(...more), { env }),
  };
}

test('any id of a known family is downloaded, listed, used offline and removed, and only its own files are fetched', async () => {
  const { ask, env, requests, stored } = await setUp({
    extraNames: ['../escape.json', 'sub/model.safetensors', 'modeling.py'],
  });
  const first = await ask();
  expect([first.code, JSON.parse(first.stdout).model]).toEqual([0, ID]);
  expect(requests.join()).not.toMatch(/escape|sub\/|\.py|index\.json/);
  requests.length = 0;
  expect([JSON.parse((await ask()).stdout).answer, requests]).toEqual([JSON.parse(first.stdout).answer, []]);
  expect((await icot(['models'], { env })).stdout).toMatch(/maker\/fine-tune .* {2}downloaded .*not checked/);
  await icot(['models', 'remove', ID], { env });
  expect(stored(/safetensors|\.bin/)).toEqual([]);
});

test.each([
  [{ config: { model_type: 'mllama' } }, /"mllama" model.*SmolVLM.*Qwen2-VL.*Qwen3-VL.*Chameleon/],
  [{ config: { quantization_config: { quant_method: 'awq' } } }, /already quantised/],
  [{ listing: { safetensors: { total: 4e12 } } }, /needs .* GB of memory.*would fit/],
])('a model with %j is refused before any weights are fetched', async (options, message) => {
  const { ask, weightRequests } = await setUp(options);
  expect([await ask(), weightRequests()]).toMatchObject([{ code: 2, stderr: expect.stringMatching(message) }, []]);
});

test('too little disk names a model that fits, and auto takes only what fits and has run on real weights', () => {
  const needs = needsOfEntry(CATALOGUE.find(({ id }) => id.includes('Qwen2-VL-7B')));
  expect(() => checkFit('It', needs, { memoryBytes: 64e9, diskBytes: 2e9 })).toThrow(
    /of disk.*SmolVLM-500M-Instruct would fit/,
  );
  expect([1e9, 8e9, 512e9].map((memory) => /\d+M/.exec(automaticModel(memory).id)[0])).toEqual([
    '256M',
    '500M',
    '500M',
  ]);
});

test("a checkpoint in Hugging Face's cache is used where it lies, unless a shard is missing", async () => {
  const { ask, env, published, requests, weightRequests } = await setUp();
  const model = join(env.HF_HUB_CACHE, 'models--maker--fine-tune');
  const snapshot = join(model, 'snapshots', COMMIT);
  cpSync(published, snapshot, { recursive: true });
  mkdirSync(join(model, 'refs'));
  writeFileSync(join(model, 'refs', 'main'), COMMIT);
  expect([(await ask()).code, requests]).toEqual([0, []]);
  await icot(['models', 'remove', ID], { env });
  expect(readdirSync(snapshot)).toEqual(readdirSync(published));
  rmSync(join(snapshot, 'model-00002-of-00002.safetensors'));
  expect((await ask(snapshot)).stderr).toContain('only 1 of 2 files');
  expect([(await ask()).code, weightRequests().length]).toEqual([0, 2]);
});

test('three processes that want one model at once fetch it once, and all answer', async () => {
  const { ask, weightRequests } = await setUp({ onWeights: (send) => setTimeout(send, 500) });
  const runs = await Promise.all([ask(), ask(), ask()]);
  expect([runs.map(({ code, stderr }) => code && stderr), weightRequests().length]).toEqual([[0, 0, 0], 2]);
});

test('killed in a download, the next start finishes it', async () => {
  let child;
  const onWeights = (send, sendSome) =>
    child.killed ? send() : sendSome() + setTimeout(() => child.kill('SIGKILL'), 300);
  const { ask, args, env, stored } = await setUp({ onWeights });
  const started = startIcot(args(), { env });
  child = started.child;
  await started.done;
  expect(stored(/\.partial$/)).toHaveLength(1);
  expect([(await ask()).code, stored(/\.partial$/)]).toEqual([0, []]);
});

test.each([
  ['cut off', (path) => truncateSync(path, 100), /weights\.bin$/],
  ['lost', (path) => rmSync(path), /[\\/]decoder\.onnx$/],
  ['overwritten', (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length)), /weights\.bin$/],
])('a converted file that is %s is rebuilt without a download', async (_, spoil, file) => {
  const { ask, stored, requests } = await setUp();
  const answer = async () => JSON.parse((await ask(ID, '--precision', 'fast')).stdout).answer;
  const before = await answer();
  spoil(stored(file)[0]);
  requests.length = 0;
  expect([await answer(), requests]).toEqual([before, []]);
});

test("an earlier release's conversion is replaced", async () => {
  const { ask, env } = await setUp();
  const outdated = join(env.ICOT_HOME, 'converted', 'maker--fine-tune', 'q8-v1-0123456789abcdef');
  mkdirSync(outdated, { recursive: true });
  expect([(await ask()).code, existsSync(outdated)]).toEqual([0, false]);
});

test('a model that fails the self-check in every precision says so with each answer', async () => {
  const { ask, published } = await setUp({ shape: 'tiny-qwen3-vl' });
  const [first, second] = [await ask(published), await ask(published)];
  expect([first, second].map(({ stderr }) => stderr.includes('Checking the model'))).toEqual([true, false]);
  expect(JSON.parse(second.stdout).notices).toEqual([expect.stringContaining('does not work properly here')]);
});

test('a model that gives NaN is refused plainly', async () => {
  const { ask, published } = await setUp({ change: (name, bits) => name === 'model.norm.weight' && bits.fill(0x7fc0) });
  expect(await ask(published)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('does not work on this CPU'),
  });
});
