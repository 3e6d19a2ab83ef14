import { existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, describe, expect, test } from 'vitest';
import { writeRandomModel } from '../../scripts/random-model/write.mjs';
import { areaOf, contains } from '../../src/image/box';
import { CATALOGUE } from '../../src/models/catalogue';
import { askJson, ERROR_RATE_POINT, icot, MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';
import { serveNothing } from '../support/server.mjs';

const folder = scratchFolder(afterAll);

describe('icot ask, on real weights', () => {
  test('answers from a close-up of the evidence, as JSON and as a page', async () => {
    const page = join(folder, 'new folder', 'trace.html');
    const trace = await askJson(QUESTION, '--html', page);
    expect(trace).toMatchObject({ version: 1, question: QUESTION, method: 'icot', model: MODEL, finish: 'complete' });
    expect(trace.images).toMatchObject([{ width: 1280, height: 800 }]);
    expect(trace.answer).toContain('3.7');
    const [{ regions, focus }] = trace.steps;
    expect([contains(regions[0].box, ERROR_RATE_POINT), contains(regions[0].box, focus.point)]).toEqual([true, true]);
    expect(trace.timings.firstTokenMs).toBeGreaterThan(0);
    expect(trace.timings.totalMs).toBeGreaterThanOrEqual(trace.timings.firstTokenMs);
    expect(readFileSync(page, 'utf8')).toContain('href="data:image/jpeg;base64,');
    expect(readFileSync(page, 'utf8')).not.toMatch(/https?:|<script|<link/);
  });

  test('streams the steps to stdout, and says on stderr which device it picked', async () => {
    const { stdout, stderr, code } = await icot(['ask', '-', QUESTION, '--model', MODEL], {
      input: readFileSync(SAMPLE),
    });
    expect(stdout).toMatch(/^1\. \[looked at \d+,\d+,\d+,\d+\]\n {3}.*3\.7.*\n\nAnswer: .*3\.7.*\n$/);
    expect(stderr).toMatch(/Running on the [CG]PU: /);
    expect(code).toBe(0);
  });

  test.each([
    ['450,120,830,270', '182'],
    ['30,20,400,64', 'Production'],
  ])('answers about the region %s alone', async (region, text) => {
    const { answer } = await askJson('What is written here?', '--region', region, '--max-tokens', '24');
    expect(answer).toContain(text);
  });

  test('the signal and the patch count change when and what it looks at, and the limit ends the answer', async () => {
    const trace = await askJson(
      'Describe this image in detail.',
      '--signal-token',
      ' ',
      '--patch-count',
      '4',
      '--max-tokens',
      '16',
    );
    expect(trace.steps.map(({ regions }) => areaOf(regions[0].box) / (1280 * 800))).toEqual([
      expect.closeTo(4 / 128),
      expect.closeTo(4 / 128),
    ]);
    expect(trace.finish).toBe('length');
  });

  test("icot-paper inserts the overview's own cells after the first step", async () => {
    const flags = ['--method', 'icot-paper', '--signal-token', ' ', '--patch-count', '5', '--max-tokens', '16'];
    const { steps } = await askJson('Describe this image in detail.', ...flags);
    expect(steps.map(({ regions }) => regions.map(({ box }) => areaOf(box)))).toEqual([
      [],
      new Array(5).fill(160 * 100),
    ]);
  });
});

describe('bad input', () => {
  const notes = join(folder, 'notes.png');
  writeFileSync(notes, 'not a picture');
  const otherModel = join(folder, 'other');
  mkdirSync(otherModel);

  test.each([
    [/no file at .*missing\.png/, [join(folder, 'missing.png'), QUESTION]],
    [/notes\.png is not an image/, [notes, QUESTION]],
    [/is a folder/, [folder, QUESTION]],
    [/question is empty/, [SAMPLE, '  ']],
    [/an image and then a question/, [QUESTION]],
    [/in quotes/, [SAMPLE, 'What', 'is', 'this?']],
    [/End with a question/, [SAMPLE, SAMPLE]],
    [/--patch-count is "0"/, [SAMPLE, QUESTION, '--patch-count', '0']],
    [/--signal-token is ""/, [SAMPLE, QUESTION, '--signal-token', '']],
    [/--method is "guess".*icot-paper/, [SAMPLE, QUESTION, '--method', 'guess']],
    [/unknown option '--pach-count'.*--patch-count/, [SAMPLE, QUESTION, '--pach-count', '4']],
    [/neither a known model nor a folder.*SmolVLM/, [SAMPLE, QUESTION, '--model', './no/such']],
    [/--region is "1,2,3"/, [SAMPLE, QUESTION, '--region', '1,2,3']],
    [/lies outside .*1280 × 800/, [SAMPLE, QUESTION, '--region', '2000,0,2100,50']],
    [/not its width and height/, [SAMPLE, QUESTION, '--region', '800,100,300,200']],
    [/limit is 20000/, [SAMPLE, 'why '.repeat(6000)]],
    [/at most 16 images/, [...new Array(17).fill(SAMPLE), QUESTION]],
    [/has no model\.safetensors/, [SAMPLE, QUESTION, '--model', otherModel]],
    [/Give the name of a file/, [SAMPLE, QUESTION, '--html', folder]],
  ])('exits with 2 and says %s, before any download', async (message, args) => {
    const env = { ICOT_HOME: join(folder, 'empty'), HF_ENDPOINT: await serveNothing() };
    const { stdout, stderr, code } = await icot(['ask', ...args], { env });
    expect(stderr).toMatch(message);
    expect(stderr.trim().split('\n').length).toBeLessThanOrEqual(2);
    expect([code, stdout]).toEqual([2, '']);
  });

  test('with no network on first use it exits with 1 and says what to do', async () => {
    const env = { ICOT_HOME: join(folder, 'empty'), HF_ENDPOINT: await serveNothing() };
    const { stdout, stderr, code } = await icot(['ask', SAMPLE, QUESTION], { env });
    expect(stderr).toMatch(/icot: Cannot download .*Connect to the network.*\n$/);
    expect([code, stdout]).toEqual([1, '']);
  });
});

test('icot inspect gives the upright picture', async () => {
  const [photo, saved] = [join(folder, 'фото 1.JPG'), join(folder, 'upright.png')];
  await sharp(SAMPLE).rotate(270).withMetadata({ orientation: 6 }).jpeg().toFile(photo);
  const { stdout } = await icot(['inspect', photo, '--json', '--save', saved]);
  expect(JSON.parse(stdout)).toMatchObject({ width: 1280, height: 800 });
  expect(await sharp(saved).metadata()).toMatchObject({ format: 'png', width: 1280, height: 800, channels: 3 });
});

test('icot models lists a stored model and removes it', async () => {
  const env = { ICOT_HOME: join(folder, 'store') };
  const { revision, files } = CATALOGUE.find(({ id }) => id === MODEL);
  const checkpoint = join(env.ICOT_HOME, 'models', MODEL.replace('/', '--'), revision);
  mkdirSync(checkpoint, { recursive: true });
  for (const { name, bytes } of files) {
    writeFileSync(join(checkpoint, name), '');
    truncateSync(join(checkpoint, name), bytes);
  }
  expect((await icot(['models'], { env })).stdout).toMatch(/256M-Instruct +517 MB +Apache-2.0 +downloaded/);
  expect((await icot(['models', 'remove', MODEL], { env })).code).toBe(0);
  expect(existsSync(checkpoint)).toBe(false);
  expect((await icot(['models', 'list'], { env })).stdout).toMatch(/256M-Instruct .* not downloaded/);
});

test('icot bench gives every figure of its contract', async () => {
  const model = writeRandomModel('tiny-idefics3', join(folder, 'tiny'));
  const args = ['bench', '--model', model, '--precision', 'fast', '--device', 'cpu', '--runs', '1', '--json'];
  const figures = JSON.parse((await icot(args, { env: { ICOT_HOME: join(folder, 'bench') } })).stdout);
  expect(figures).toMatchObject({ version: 1, model: 'tiny', device: 'cpu', attentionOverhead: expect.any(Number) });
  const measured = [
    'threads',
    'loadMs',
    'visionMs',
    'prefillTps',
    'decodeTps',
    'firstTokenMs',
    'answerMs',
    'peakRssMb',
  ];
  expect(measured.filter((name) => !(figures[name] > 0))).toEqual([]);
});
