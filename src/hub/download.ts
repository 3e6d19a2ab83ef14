import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf } from '../errors';
import type { OnProgress } from '../progress';
import type { Hub } from './client';
import { recordRelease, type Release, releaseBytes, type ReleaseFile, sizeAt } from './release';
import { persistently } from './retry';

export interface Transfer {
  hub: Hub;
  onProgress: OnProgress;
  stop: AbortSignal;
  /** A connection that is silent for this long is made again. */
  stallMs?: number;
}

class WrongContent extends Error {}

export function bytesPresent({ files }: Pick<Release, 'files'>, folder: string): number {
  const paths = files.map(({ name }) => join(folder, name));
  return paths.reduce((sum, path) => sum + (sizeAt(`${path}.partial`) || sizeAt(path)), 0);
}

/** Fetches what the folder lacks, going on from where an earlier attempt ended. */
export async function download(release: Release, folder: string, transfer: Transfer): Promise<void> {
  const { hub, onProgress, stop } = transfer;
  const totalBytes = releaseBytes(release);
  const report = () =>
    onProgress({ phase: 'download', fraction: bytesPresent(release, folder) / totalBytes, totalBytes });
  let reporter: NodeJS.Timeout | undefined;
  try {
    await mkdir(folder, { recursive: true });
    report();
    reporter = setInterval(report, 200);
    await using _turn = await takeTurn(folder, stop);
    recordRelease(release, folder);
    for (const file of release.files) {
      const [source, path] = [`${release.id}/resolve/${release.revision}/${file.name}`, join(folder, file.name)];
      if (sizeAt(path) !== file.bytes) await fetchFile(source, file, path, transfer);
    }
    report();
  } catch (error) {
    stop.throwIfAborted();
    throw error instanceof WrongContent ? error : hub.explain(error, release.id);
  } finally {
    clearInterval(reporter);
  }
}

/** Two windows and a terminal may all want one model. Those that wait see the progress of the one that fetches. */
async function takeTurn(folder: string, stop: AbortSignal): Promise<AsyncDisposable> {
  for (;;) {
    try {
      // Losing the lock, as after a laptop's sleep, is harmless: the hashes catch a clash.
      const release = await lock(folder, { onCompromised: () => undefined });
      return { [Symbol.asyncDispose]: () => release().catch(() => undefined) };
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
      await sleep(250, undefined, { signal: stop });
    }
  }
}

async function fetchFile(source: string, file: ReleaseFile, path: string, transfer: Transfer): Promise<void> {
  const { hub, stop } = transfer;
  const partial = `${path}.partial`;
  const isResumed = sizeAt(partial) > 0;
  await persistently(
    () => fetchRest(source, file, partial, transfer),
    stop,
    () => sizeAt(partial),
  );
  const hash = file.sha256 ? createHash('sha256') : createHash('sha1').update(`blob ${file.bytes}\0`);
  await pipeline(createReadStream(partial), hash, { signal: stop });
  if (hash.digest('hex') === (file.sha256 ?? file.gitId)) return rename(partial, path);
  await rm(partial);
  // A power cut can leave an unfinished file with a spoilt end.
  if (isResumed) return fetchFile(source, file, path, transfer);
  throw new WrongContent(
    `${hub.endpoint} sent a ${file.name} that is not the published one. Check your proxy or mirror, and try again.`,
  );
}

async function fetchRest(source: string, file: ReleaseFile, partial: string, transfer: Transfer): Promise<void> {
  const { hub, stop, stallMs = 30_000 } = transfer;
  const present = sizeAt(partial);
  if (present >= file.bytes) return;
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(new Error('no data is coming')), stallMs);
  try {
    const range = present > 0 ? { range: `bytes=${present}-` } : undefined;
    const { body, status } = await hub.get(source, AbortSignal.any([stop, stalled.signal]), range);
    let size = status === 206 ? present : 0;
    let cut: unknown;
    // A cut ends the stream in good order, so that all that arrived is written.
    async function* chunks() {
      try {
        for await (const chunk of body ?? []) {
          watchdog.refresh();
          yield chunk;
          if ((size += chunk.length) > file.bytes) return;
        }
      } catch (error) {
        cut = error;
      }
    }
    await pipeline(chunks, createWriteStream(partial, { flags: status === 206 ? 'a' : 'w' }));
    if (size < file.bytes) throw cut instanceof Error ? cut : new Error('the file ended early');
  } finally {
    clearTimeout(watchdog);
  }
}
