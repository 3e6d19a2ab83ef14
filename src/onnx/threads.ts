import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

/** Up to here every processor is used. */
const FEW = 4;

/**
 * onnxruntime's own default ignores what this process may use, and so does Node 20 for a container's quota. On a larger
 * machine half the processors are hyperthreads or efficiency cores, which add little and are better left to the editor.
 */
export function threadCount(processors = availableParallelism(), cgroup = '/sys/fs/cgroup'): number {
  const useful = Math.min(processors, Math.max(FEW, Math.floor(processors / 2)));
  const wordsIn = (name: string) =>
    (existsSync(join(cgroup, name)) ? readFileSync(join(cgroup, name), 'utf8') : '').split(/\s+/).filter(Boolean);
  // The first file is cgroup v2's, and the other two are v1's. No limit is "max" or -1.
  const [quota, period] = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'].flatMap(wordsIn).map(Number);
  return quota > 0 ? Math.min(useful, Math.max(1, Math.round(quota / period))) : useful;
}
