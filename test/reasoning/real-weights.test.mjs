import { beforeAll, expect, test } from 'vitest';
import { Scene } from '../../src/reasoning/scene';
import { QUESTION } from '../support/cli.mjs';
import { loadTestModel, samplePicture } from '../support/real-model.mjs';
import { traceOf } from '../support/scripted-model.mjs';

const OPEN_QUESTION = 'Describe this image in detail.';
let model, scene;

beforeAll(async () => {
  model = await loadTestModel();
  scene = new Scene(await samplePicture());
});

const ask = (text, options, question) =>
  traceOf(model, { maxTokens: 40, ...options }, { text, images: [scene], ...question });
const textOf = ({ steps }) => steps.map(({ text }) => text).join('\n');

test('direct reads the answer off, and picks the right option wherever it stands', async () => {
  expect(await ask(QUESTION, { method: 'direct' })).toMatchObject({
    steps: [],
    answer: expect.stringContaining('3.7'),
  });
  for (const choices of [
    ['a dashboard', 'a cat', 'a beach'],
    ['a cat', 'a beach', 'a dashboard'],
  ]) {
    expect((await ask('What does the image show?', { method: 'direct' }, { choices })).answer).toBe('a dashboard');
  }
});

test('cot is icot-paper without insertion, and each kind of insertion changes only what follows it', async () => {
  const options = { signalToken: ' ', maxTokens: 32, patchCount: 16 };
  const cot = await ask(OPEN_QUESTION, { ...options, method: 'cot' });
  expect((await ask(OPEN_QUESTION, { ...options, method: 'icot-paper', insert: 'none' })).steps).toEqual(cot.steps);
  for (const insert of ['patches', 'kv-copy', 'kv-shift']) {
    const trace = await ask(OPEN_QUESTION, { ...options, method: 'icot-paper', insert });
    expect([trace.steps[0], trace.steps[1].regions.length], insert).toEqual([cot.steps[0], 16]);
    expect(textOf(trace), insert).not.toBe(textOf(cot));
  }
});

test('ccot writes a scene graph, and then answers', async () => {
  const { steps, answer } = await ask(QUESTION, { method: 'ccot' });
  expect(steps).toMatchObject([
    { label: 'Scene graph', text: expect.stringMatching(/^\{"objects": \[\{"name": "[^"]+"/) },
  ]);
  expect(answer).toContain('3.7');
});

test('ddcot answers each of its sub-questions, and then the question', async () => {
  const { steps, answer } = await ask(QUESTION, { method: 'ddcot', maxTokens: 90 });
  const subQuestions = steps[0].text.split('\n').map((line) => /^(.+\?) \(needs (the|no) image\)$/.exec(line)[1]);
  expect(steps.slice(1).map(({ text }, index) => text.startsWith(`${subQuestions[index]} `))).toEqual(
    subQuestions.map(() => true),
  );
  expect(answer).toContain('3.7');
});

test('scaffold still reads the image under its dots', async () => {
  const { steps, answer } = await ask('What is the title at the top?', { method: 'scaffold' });
  expect(steps[0]).toMatchObject({ label: 'Dotted image', picture: expect.stringMatching(/^data:image\/jpeg/) });
  expect(answer).toMatch(/production dashboard/i);
});

test.each([
  ['none', []],
  ['best-of-n', ['summary']],
  ['sentence', ['summary', 'caption', 'reasoning']],
  ['stage', ['summary', 'caption', 'reasoning']],
  ['retrace', ['caption', 'reasoning']],
])('staged with the search %s writes four stages, with contests in %j', async (search, contested) => {
  // In these two each candidate would encode close-ups of its own, which takes minutes.
  const insert = ['best-of-n', 'retrace'].includes(search) ? 'patches' : 'zoom';
  const { steps, answer } = await ask(QUESTION, { method: 'staged', search, insert, maxTokens: 60 });
  const stagesWhere = (holds) => [...new Set(steps.filter(holds).map(({ stage }) => stage))];
  expect(stagesWhere(({ text }) => text)).toEqual(['summary', 'caption', 'reasoning', 'conclusion']);
  expect(stagesWhere(({ regions }) => regions.length)).toEqual(['caption', 'reasoning']);
  expect(stagesWhere(({ candidates }) => candidates)).toEqual(contested);
  expect(steps.flatMap(({ candidates = [] }) => candidates).every(({ score }) => score > 0 && score < 1)).toBe(true);
  expect(answer).toBe(steps.at(-1).text);
});

test('the same seed gives the same search', async () => {
  const search = async () =>
    (await ask(QUESTION, { method: 'staged', search: 'stage', maxTokens: 16, seed: 7, insert: 'none' })).steps;
  const steps = await search();
  expect(steps.some(({ candidates }) => candidates)).toBe(true);
  expect(await search()).toEqual(steps);
});
