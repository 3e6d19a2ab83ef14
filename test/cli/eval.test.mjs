import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { askJson, icot, MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';
import { serveNothing } from '../support/server.mjs';

const folder = scratchFolder(afterAll);
const questions = join(folder, 'questions.csv');
const whole = join(folder, 'whole');
let first;

const run = (out, ...flags) =>
  icot(['eval', questions, '--model', MODEL, '--device', 'cpu', '--out', out, '--json', ...flags]);
const untimed = ({ stdout }) =>
  JSON.parse(stdout)
    .results.map((result) => ({ ...result, meanMs: undefined }))
    .sort((a, b) => a.method.localeCompare(b.method));
const attempt = (method, index) => join(whole, 'traces', method, `${index}.json`);

beforeAll(async () => {
  copyFileSync(SAMPLE, join(folder, 'sample.png'));
  writeFileSync(join(folder, 'broken.png'), 'not a picture');
  const rows = [
    'image;question;answer;boxes',
    `broken.png;${QUESTION};3.7;`,
    `sample.png;${QUESTION};3.7;888,198,1008,242`,
    `sample.png;${QUESTION};zebra;`,
  ];
  writeFileSync(questions, rows.join('\r\n'));
  first = await run(whole);
});

test('a failed item counts as wrong and does not end the run', () => {
  expect(first.code).toBe(0);
  expect(first.stderr).toMatch(/1 failed with icot: broken\.png is not an image/);
  expect(first.stderr).toMatch(/\[#+-+\] \d\/6, \d+ s left/);
  expect(JSON.parse(first.stdout).results).toMatchObject([
    {
      method: 'icot',
      items: 3,
      failed: 1,
      score: 1 / 3,
      coverage: 1,
      area: expect.closeTo(0.25),
      fromDirect: { items: 3, difference: 0 },
    },
    { method: 'direct', items: 3, failed: 1, score: 1 / 3, pointing: 0, coverage: 0, area: 0, fromDirect: null },
  ]);
});

test('an attempt is charged for an encoding that it shared', () => {
  const timings = (method, index) => JSON.parse(readFileSync(attempt(method, index))).trace.timings;
  expect([timings('icot', 1).reusedMs, timings('icot', 2).reusedMs > 0]).toEqual([0, true]);
  const charged = [1, 2].map((index) => timings('direct', index)).map(({ totalMs, reusedMs }) => totalMs + reusedMs);
  expect(JSON.parse(first.stdout).results[1].meanMs).toBe((charged[0] + charged[1]) / 2);
});

test('an interrupted run does only what is missing or damaged', async () => {
  const kept = statSync(attempt('icot', 1)).mtimeMs;
  rmSync(attempt('direct', 1));
  writeFileSync(attempt('direct', 2), '{"index": 2, "meth');
  expect(untimed(await run(whole))).toEqual(untimed(first));
  expect(statSync(attempt('icot', 1)).mtimeMs).toBe(kept);
});

test('a run with other settings is never mixed in', async () => {
  const { code, stderr } = await run(whole, '--patch-count', '3');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/patchCount is "auto", not 3.*another --out/)]);
});

test('shards merge into the whole run, and other settings stand beside it', async () => {
  const shards = [1, 2].map((part) => join(folder, `shard-${part}`));
  for (const [index, out] of shards.entries()) await run(out, '--shard', `${index + 1}/2`);
  const report = (...folders) => icot(['report', ...folders, '--out', join(folder, 'merged'), '--json']);
  expect(untimed(await report(...shards, shards[0]))).toEqual(untimed(first));

  await run(join(folder, 'short'), '--method', 'direct', '--max-tokens', '1');
  const labelled = untimed(await report(whole, join(folder, 'short'))).map(({ label, score }) => [label, score]);
  expect(labelled).toEqual([
    ['direct', 1 / 3],
    ['direct (maxTokens 1)', 0],
    ['icot', 1 / 3],
  ]);
});

test.each([
  [/line 2: there is no image/, 'image,question\ngone.png,Why?', []],
  [/--shard is "3\/2"/, 'image,question\nsample.png,Why?', ['--shard', '3/2']],
  [/--method is "magic"/, 'image,question\nsample.png,Why?', ['--method', 'icot,magic']],
  [/needs a demonstration/, 'image,question\nsample.png,Why?', ['--demo-regions', 'random']],
  [/not valid JSON/, 'image,question\nsample.png,Why?', ['--demo', questions]],
])('bad input gives %s before any model is fetched', async (message, content, flags) => {
  writeFileSync(join(folder, 'bad.csv'), content);
  const env = { ICOT_HOME: join(folder, 'empty'), HF_ENDPOINT: await serveNothing() };
  const { code, stderr } = await icot(['eval', join(folder, 'bad.csv'), '--out', join(folder, 'bad'), ...flags], {
    env,
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('an answer saved as a demonstration can be used as one, like the bundled example', async () => {
  const saved = join(folder, 'demos', 'mine.json');
  const { steps, answer } = await askJson(QUESTION, '--save-demo', saved);
  expect(JSON.parse(readFileSync(saved))).toMatchObject({
    images: ['mine.image-0.png'],
    answer,
    steps: [{ regions: steps[0].regions }],
  });
  // The small model gives the example's answer even to another question, which shows that it was told.
  expect((await askJson('What is the latency?', '--demo', saved, '--method', 'icot-paper')).answer).toContain('3.7');
  const echoed = await askJson(
    'Is the system in good shape? Explain why.',
    '--demo',
    'media/demonstration.json',
    '--method',
    'direct',
  );
  expect(echoed.answer).toContain('billing service is down');
});
