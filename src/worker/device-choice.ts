import { cpus, release } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { version } from '../../package.json';
import { storeFolder } from '../models/store';
import { readStored, writeWhole } from '../stored-file';
import { Child } from './child';

const PROBE_LIMIT_MS = 20_000;
/** A driver may be installed or mended without any sign that we can see. */
const REMEMBERED_MS = 7 * 24 * 3600 * 1000;

const schema = z.object({ device: z.enum(['cpu', 'gpu']), why: z.string(), machine: z.string(), at: z.number() });
export type PickedDevice = Pick<z.infer<typeof schema>, 'device' | 'why'>;

/** What `auto` means on this machine. It is timed once, and remembered in the store. */
export async function automaticDevice(workerScript: string, stop: AbortSignal): Promise<PickedDevice> {
  const path = join(storeFolder(), 'device.json');
  const machine = [version, cpus().at(0)?.model, release(), process.env.VK_ICD_FILENAMES].join(' ');
  const known = readStored(path, schema);
  if (known?.machine === machine && Date.now() - known.at < REMEMBERED_MS) return known;
  const picked = await probe(workerScript, stop);
  try {
    writeWhole(path, JSON.stringify({ ...picked, machine, at: Date.now() }));
  } catch {
    // A store that cannot be written only costs a probe at each start.
  }
  return picked;
}

/** In a process of its own, because a bad driver may crash or hang it. */
async function probe(workerScript: string, stop: AbortSignal): Promise<PickedDevice> {
  const child = new Child(workerScript);
  try {
    const isFaster = await child.call('probe', null, AbortSignal.any([stop, AbortSignal.timeout(PROBE_LIMIT_MS)]));
    return isFaster
      ? { device: 'gpu', why: 'it is faster than the CPU' }
      : { device: 'cpu', why: 'it is faster than the GPU' };
  } catch {
    stop.throwIfAborted();
    return { device: 'cpu', why: 'no working GPU was found' };
  } finally {
    child.end();
  }
}
