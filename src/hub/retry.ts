import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from './client';

const PAUSES_MS = [250, 500, 1000];
/** A person would take a longer wait for a hang. */
const LONGEST_WAIT_MS = 120_000;

/** Tries again after a failure that may pass. While `headway` grows, it never gives up. */
export async function persistently<T>(work: () => Promise<T>, stop: AbortSignal, headway = () => 0): Promise<T> {
  for (let [failures, furthest] = [0, headway()]; ; failures++) {
    try {
      return await work();
    } catch (error) {
      stop.throwIfAborted();
      if (headway() > furthest) [failures, furthest] = [0, headway()];
      const isOfDisk = error instanceof Error && 'syscall' in error;
      const mayPass = error instanceof Refusal ? error.isPassing : !isOfDisk;
      const pause = (error instanceof Refusal ? error.retryAfterMs : undefined) ?? PAUSES_MS[failures];
      if (!mayPass || failures === PAUSES_MS.length || pause > LONGEST_WAIT_MS) throw error;
      await sleep(pause, undefined, { signal: stop });
    }
  }
}
