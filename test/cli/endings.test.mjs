// How the command ends when something happens to it. These read the process table, which Windows has no `pgrep` for.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeRandomModel } from '../../scripts/random-model/write.mjs';
import { locateModel } from '../../src/models/store';
import { icot, MODEL, SAMPLE, scratchFolder, startIcot } from '../support/cli.mjs';
import { serveModel } from '../support/hub.mjs';

const LONG = [
  'ask',
  SAMPLE,
  'Describe this image in detail.',
  '--model',
  MODEL,
  '--method',
  'direct',
  '--device',
  'cpu',
];
const soon = (read) => expect.poll(read, { timeout: 60_000 });
const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
const workerOf = ({ pid }) => Number(execFileSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }));

async function inMidAnswer() {
  const started = startIcot(LONG);
  await once(started.child.stdout, 'data');
  return { ...started, worker: workerOf(started.child) };
}

describe.skipIf(process.platform === 'win32')('in mid-answer', () => {
  test.each([
    ['Ctrl-C', (child) => child.kill('SIGINT'), 1],
    ['a closed pipe', (child) => child.stdout.destroy(), 0],
  ])('%s ends it quietly, and the worker with it', async (_, end, expectedCode) => {
    const { child, done, worker } = await inMidAnswer();
    end(child);
    const { code, stderr } = await done;
    expect([code, stderr]).toEqual([expectedCode, expect.not.stringMatching(/error|icot:|\n\s+at /i)]);
    await soon(() => isRunning(worker)).toBe(false);
  });

  test('a killed worker leaves what was written, and a message', async () => {
    const { done, worker } = await inMidAnswer();
    process.kill(worker, 'SIGKILL');
    expect(await done).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/\w.*\n$/),
      stderr: expect.stringMatching(/ended unexpectedly.*out of memory/),
    });
  });
});

test.skipIf(process.platform === 'win32')(
  'killed in a conversion, it takes the worker along, and the next start finishes the job',
  async () => {
    const env = { ICOT_HOME: scratchFolder(onTestFinished) };
    const args = [...LONG.with(4, locateModel(MODEL).checkpoint), '--max-tokens', '2', '--precision', 'fast'];
    const converted = join(env.ICOT_HOME, 'converted');
    const stored = () =>
      existsSync(converted) ? readdirSync(converted).flatMap((model) => readdirSync(join(converted, model))) : [];
    const { child } = startIcot(args, { env });
    await soon(stored).toHaveLength(1);
    const worker = workerOf(child);
    child.kill('SIGKILL');
    await soon(() => isRunning(worker)).toBe(false);
    expect(stored()).toEqual([`unfinished-${worker}`]);
    expect([(await icot(args, { env })).code, stored()]).toEqual([0, [expect.stringMatching(/^cpu-fast-/)]]);
  },
);

const canTrace = spawnSync('strace', ['true']).status === 0;

test.runIf(canTrace)(
  'once a model is there, no process opens a network socket, and the same trace sees a download open one',
  async () => {
    const folder = scratchFolder(onTestFinished);
    const { url: hub } = await serveModel(writeRandomModel('tiny-qwen3-vl', join(folder, 'published')));
    const socketsOpened = (model) => {
      const log = join(folder, 'log');
      const env = { ...process.env, ORT_DISABLE_TELEMETRY: undefined, ICOT_HOME: folder, HF_ENDPOINT: hub };
      const tracing = ['-f', '--seccomp-bpf', '-e', 'trace=socket', '-o', log];
      const command = [process.execPath, 'dist/cli.js', 'ask', SAMPLE, 'Why?', '--model', model, '--max-tokens', '4'];
      return new Promise((resolve) =>
        spawn('strace', [...tracing, ...command], { env, stdio: 'ignore' }).on('close', (code) =>
          resolve([code, /AF_INET/.test(readFileSync(log, 'utf8'))]),
        ),
      );
    };
    expect(await socketsOpened('maker/model')).toEqual([0, true]);
    expect(await socketsOpened('maker/model')).toEqual([0, false]);
  },
);
