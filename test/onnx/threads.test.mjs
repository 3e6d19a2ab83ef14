import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { threadCount } from '../../src/onnx/threads';
import { scratchFolder } from '../support/cli.mjs';

test.each([
  [2, {}, 2],
  [16, { 'cpu.max': 'max 100000\n' }, 8],
  [64, { 'cpu.max': '200000 100000\n' }, 2],
  [64, { 'cpu.max': '20000 100000\n' }, 1],
  [64, { 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 3],
  [6, { 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 4],
])('%i processors under the limits %j give %i threads', (processors, files, threads) => {
  const cgroup = scratchFolder(onTestFinished);
  mkdirSync(join(cgroup, 'cpu'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cgroup, name), text);
  expect(threadCount(processors, cgroup)).toBe(threads);
});
