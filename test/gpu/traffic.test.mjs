import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { writeRandomModel } from '../../scripts/random-model/write.mjs';
import { readImageFile } from '../../src/image/file';
import { DeviceCache } from '../../src/onnx/device-cache';
import { user } from '../../src/reasoning/inquiry';
import { DEFAULT_SETTINGS } from '../../src/settings';
import { automaticDevice } from '../../src/worker/device-choice';
import { Engine } from '../../src/worker/engine';
import { SAMPLE, scratchFolder } from '../support/cli.mjs';
import { loadTinyModel } from '../support/families.mjs';
import { NEVER, samplePicture } from '../support/real-model.mjs';

const folder = scratchFolder(afterAll);

test('the bytes that cross to and from the GPU for a token do not grow with the cache', async () => {
  const model = await loadTinyModel('tiny-qwen3-vl', folder, { device: 'gpu', precision: 'fast' });
  const sequence = model.start(NEVER);
  const runs = vi.spyOn(DeviceCache.prototype, 'run');
  await sequence.append(
    model.prompt([user(await model.see(await samplePicture(), [0, 0, 256, 256], 'glance', NEVER), 'Why?')]),
  );
  const [session] = runs.mock.calls[0];
  const calls = vi.spyOn(session, 'run');
  const bytesOfAToken = async () => {
    await sequence.append([65]);
    const tensors = [calls.mock.lastCall[0], await calls.mock.results.at(-1).value].flatMap(Object.values);
    return tensors.filter(({ location }) => location === 'cpu').reduce((sum, { data }) => sum + data.byteLength, 0);
  };
  const early = await bytesOfAToken();
  await sequence.append(new Array(600).fill(66));
  // The logits alone would be 2,048 bytes.
  expect([await bytesOfAToken(), early > 0 && early < 2048]).toEqual([early, true]);
});

test('when the GPU is lost in mid-answer, auto answers on the CPU and says so', async () => {
  const store = join(folder, 'store');
  vi.stubEnv('ICOT_HOME', store);
  onTestFinished(() => void vi.unstubAllEnvs());
  const model = writeRandomModel('tiny-qwen2-vl', join(folder, 'model'));
  const settings = { ...DEFAULT_SETTINGS, model, method: 'direct', precision: 'fast', maxTokens: 20 };
  const engine = new Engine(resolve('dist/worker.js'));
  onTestFinished(() => engine[Symbol.dispose]());
  // A software driver loses the probe, so its verdict is turned round.
  await automaticDevice(resolve('dist/worker.js'), NEVER);
  const verdict = join(store, 'device.json');
  writeFileSync(verdict, JSON.stringify({ ...JSON.parse(readFileSync(verdict, 'utf8')), device: 'gpu' }));

  const devices = new Set();
  const onTrace = ({ device, answer }) => {
    devices.add(device);
    if (device === 'gpu' && answer) engine[Symbol.dispose]();
  };
  const trace = await engine.ask({ text: 'Why?', images: [await readImageFile(SAMPLE)] }, settings, {
    stop: NEVER,
    onTrace,
  });
  expect([[...devices], trace.notices]).toEqual([
    ['gpu', 'cpu'],
    [expect.stringContaining('The GPU failed, so the CPU is used')],
  ]);
});
