import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const MODEL = 'HuggingFaceTB/SmolVLM-256M-Instruct';
export const SAMPLE = resolve('media/sample.png');
export const QUESTION = 'What is the error rate?';
/** Where the sample shows the answer to that question. */
export const ERROR_RATE_POINT = [945, 220];

/** Starts the built command. */
export function startIcot(args, { env, input } = {}) {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], { env: { ...process.env, ...env } });
  child.stdin.end(input);
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = once(child, 'close').then(([code]) => ({ ...output, code }));
  return { child, done };
}

export const icot = (args, options) => startIcot(args, options).done;

export async function askJson(question, ...flags) {
  const { stdout, stderr, code } = await icot(['ask', SAMPLE, question, '--model', MODEL, '--json', ...flags]);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** `cleanUp` is the hook that removes it, such as `afterAll`. */
export function scratchFolder(cleanUp) {
  const folder = mkdtempSync(join(tmpdir(), 'icot-test-'));
  cleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
