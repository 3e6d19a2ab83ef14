import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { locateModel } from '../../src/models/store';
import { readSettings } from '../../src/settings';
import { Engine } from '../../src/worker/engine';
import { MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';
import { NEVER } from '../support/real-model.mjs';

const engine = new Engine(resolve('dist/worker.js'));
afterAll(() => engine[Symbol.dispose]());

function ask(question, listener = {}, values = {}) {
  const settings = readSettings((name) => ({ model: MODEL, device: 'cpu', method: 'direct', ...values })[name], String);
  return engine.ask({ text: question, images: [{ name: 'sample.png', bytes: readFileSync(SAMPLE) }] }, settings, {
    stop: NEVER,
    ...listener,
  });
}

test('stopping keeps what was written and adds nothing, and the next question works without loading again', async () => {
  const stopper = new AbortController();
  let shown;
  const onTrace = ({ answer }) => {
    if (answer.length < 20 || shown) return;
    shown = answer;
    stopper.abort();
  };
  const stopped = await ask('Describe this image in detail.', { stop: stopper.signal, onTrace });
  expect(stopped).toMatchObject({ finish: 'stopped', answer: shown });
  const onProgress = vi.fn();
  expect((await ask(QUESTION, { onProgress })).answer).toContain('3.7');
  expect(onProgress).not.toHaveBeenCalled();
});

test('stopping while the image is being encoded ends the answer, and the next question works', async () => {
  const stopper = new AbortController();
  const onTrace = () => setTimeout(() => stopper.abort(), 300);
  expect(await ask(QUESTION, { stop: stopper.signal, onTrace }, { detail: 'full' })).toMatchObject({
    finish: 'stopped',
    answer: '',
  });
  expect((await ask(QUESTION)).answer).toContain('3.7');
});

test('a process killed in mid-answer gives a message, and the next question works', async () => {
  const onTrace = ({ answer }) => answer && engine[Symbol.dispose]();
  await expect(ask('Describe this image in detail.', { onTrace })).rejects.toThrow(/ended unexpectedly/);
  expect((await ask(QUESTION)).answer).toContain('3.7');
});

test('reading ahead spares the question its image, and a file that changes under its name is read afresh', async () => {
  const settings = readSettings((name) => ({ model: MODEL, device: 'cpu', method: 'direct' })[name], String);
  const images = [{ name: 'sample.png', bytes: readFileSync('media/self-check.png') }];
  await engine.readAhead({ images }, settings);
  const { answer, timings } = await engine.ask({ text: 'What number is this?', images }, settings, { stop: NEVER });
  expect([answer, timings.reusedMs > 0]).toEqual([expect.stringContaining('4827'), true]);
});

test("a folder's model is converted into the store, once, even if the first conversion was cancelled", async () => {
  const model = locateModel(MODEL).checkpoint;
  const filesBefore = readdirSync(model);
  vi.stubEnv('ICOT_HOME', scratchFolder(onTestFinished));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { converted } = locateModel(model);
  engine[Symbol.dispose]();

  const stopper = new AbortController();
  const cancel = ({ phase }) => phase === 'convert' && stopper.abort();
  await expect(ask(QUESTION, { stop: stopper.signal, onProgress: cancel }, { model })).rejects.toThrow(/abort/);
  expect(existsSync(converted)).toBe(true);

  const phasesOfAsking = async () => {
    const phases = new Set();
    expect((await ask(QUESTION, { onProgress: ({ phase }) => phases.add(phase) }, { model })).answer).toContain('3.7');
    engine[Symbol.dispose]();
    return [...phases].sort();
  };
  expect(await phasesOfAsking()).toEqual(['check', 'convert', 'load']);
  expect(await phasesOfAsking()).toEqual(['load']);
  expect(readdirSync(converted)).toEqual([expect.stringMatching(/^cpu-check-/), expect.stringMatching(/^cpu-fast-/)]);
  expect(readdirSync(model)).toEqual(filesBefore);
});
