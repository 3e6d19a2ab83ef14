import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf, messageOf } from '../errors';
import { formatBytes, type OnProgress } from '../progress';

const STALL_MS = 60_000;

interface ReleaseFile {
  name: string;
  bytes: number;
  sha256: string;
}

/** A model at one revision on the hub. */
export interface Release {
  id: string;
  revision: string;
  files: ReleaseFile[];
}

export const releaseBytes = ({ files }: Release): number => files.reduce((sum, { bytes }) => sum + bytes, 0);

const sizeAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A file gets its own name only once its hash is right. */
export function isDownloaded({ files }: Release, folder: string): boolean {
  return files.every(({ name, bytes }) => sizeAt(join(folder, name)) === bytes);
}

/** Fetches what the folder lacks, going on from where an earlier attempt ended. */
export async function download(
  release: Release,
  folder: string,
  onProgress: OnProgress,
  stop: AbortSignal,
): Promise<void> {
  const totalBytes = releaseBytes(release);
  const report = () => {
    const paths = release.files.map(({ name }) => join(folder, name));
    const present = paths.reduce((sum, path) => sum + (sizeAt(path) || sizeAt(`${path}.partial`)), 0);
    onProgress({ phase: 'download', fraction: present / totalBytes, totalBytes });
  };
  await mkdir(folder, { recursive: true });
  report();
  const reporter = setInterval(report, 200);
  try {
    await using _turn = await takeTurn(folder, stop);
    for (const file of release.files) {
      if (sizeAt(join(folder, file.name)) !== file.bytes) await fetchFile(release, file, join(folder, file.name), stop);
    }
    report();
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

async function fetchFile(release: Release, file: ReleaseFile, path: string, stop: AbortSignal): Promise<void> {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const partial = `${path}.partial`;
  try {
    if (sizeAt(partial) < file.bytes) {
      await fetchRest(`${endpoint}/${release.id}/resolve/${release.revision}/${file.name}`, partial, stop);
    }
  } catch (error) {
    stop.throwIfAborted();
    throw new Error(`Cannot download ${release.id} from ${endpoint}: ${explain(error, release)}`, { cause: error });
  }
  const hash = createHash('sha256');
  await pipeline(createReadStream(partial), hash, { signal: stop });
  if (hash.digest('hex') === file.sha256) return rename(partial, path);
  await rm(partial);
  throw new Error(
    `${endpoint} sent a ${file.name} that is not the published one. Check your proxy or mirror, and try again.`,
  );
}

class HttpError extends Error {
  constructor(readonly status: number) {
    super(`HTTP ${status}`);
  }
}

async function fetchRest(url: string, partial: string, stop: AbortSignal): Promise<void> {
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(new Error('no data for a minute')), STALL_MS);
  try {
    const [present, token] = [sizeAt(partial), process.env.HF_TOKEN];
    // fetch drops the token when the hub redirects to another origin.
    const headers = {
      ...(present > 0 && { range: `bytes=${present}-` }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await fetch(url, { headers, signal: AbortSignal.any([stop, stalled.signal]) });
    const { body } = response;
    if (!response.ok || !body) throw new HttpError(response.status);
    await pipeline(
      async function* () {
        for await (const chunk of body) {
          watchdog.refresh();
          yield chunk;
        }
      },
      createWriteStream(partial, { flags: response.status === 206 ? 'a' : 'w' }),
    );
  } finally {
    clearTimeout(watchdog);
  }
}

function explain(error: unknown, release: Release): string {
  if (codeOf(error) === 'ENOSPC')
    return `the disk is full. Free ${formatBytes(releaseBytes(release))}, or move the store with ICOT_HOME.`;
  if (error instanceof HttpError) {
    if (error.status === 401 || error.status === 403)
      return `access was refused (${error.message}). Check HF_TOKEN and your proxy.`;
    if (error.status === 404) return `it is not there (${error.message}). Check HF_ENDPOINT.`;
    return `the server answered ${error.message}. Try again later.`;
  }
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  const reason = codeOf(cause) ?? messageOf(cause);
  return `the connection failed (${reason}). Connect to the network and try again, or choose a folder that holds the model.`;
}
