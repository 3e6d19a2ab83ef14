import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../errors';
import { readStored, writeWhole } from '../stored-file';
import { missingWeights, WEIGHTS_NAME } from './checkpoint';
import type { Hub } from './client';
import { persistently } from './retry';

const RECORD = 'release.json';
const ANSWER_MS = 60_000;
/** Only these are ever fetched, so a listing cannot name a path or a program. */
const SIDE_FILES = [
  'config.json',
  'preprocessor_config.json',
  'processor_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'chat_template.json',
  'chat_template.jinja',
];

/** The hub knows a large file by its SHA-256, and a small one by its id in git. */
const fileSchema = z.object({
  name: z.string(),
  bytes: z.int(),
  sha256: z.string().optional(),
  gitId: z.string().optional(),
});
const releaseSchema = z.object({ id: z.string(), revision: z.string(), files: z.array(fileSchema) });
export type ReleaseFile = z.infer<typeof fileSchema>;
/** A model at one commit on the hub. */
export type Release = z.infer<typeof releaseSchema>;

const listingSchema = z.object({
  sha: z.hash('sha1'),
  cardData: z.object({ license: z.unknown().optional(), license_name: z.unknown().optional() }).nullish(),
  safetensors: z.object({ total: z.number() }).nullish(),
  siblings: z.array(z.object({ rfilename: z.string() })),
});

export interface Listing extends Release {
  licence: string;
  parameters: number;
}

export const releaseBytes = ({ files }: Pick<Release, 'files'>): number =>
  files.reduce((sum, { bytes }) => sum + bytes, 0);

export const sizeAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A file gets its own name only once its hash is right. */
export const isDownloaded = ({ files }: Pick<Release, 'files'>, folder: string): boolean =>
  files.every(({ name, bytes }) => sizeAt(join(folder, name)) === bytes);

/** What a folder was begun with. A branch moves on, and a download must not mix two commits. */
export const recordedRelease = (folder: string): Release | undefined => readStored(join(folder, RECORD), releaseSchema);

export function recordRelease({ id, revision, files }: Release, folder: string): void {
  writeWhole(join(folder, RECORD), JSON.stringify({ id, revision, files }));
}

/** Asks the hub about a model, and fetches none of its weights. `checkConfig` gets the content of config.json, and may throw. */
export async function fetchListing(
  hub: Hub,
  { id, revision }: Omit<Release, 'files'>,
  checkConfig: (config: unknown) => void,
  stop: AbortSignal,
): Promise<Listing> {
  const ask = <T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    persistently(() => work(AbortSignal.any([stop, AbortSignal.timeout(ANSWER_MS)])), stop).catch((error: unknown) => {
      stop.throwIfAborted();
      throw hub.explain(error, id);
    });
  const json = (path: string) => ask(async (signal): Promise<unknown> => (await hub.get(path, signal)).json());
  const unlike = (what: string) =>
    new Error(`${hub.endpoint} gave no ${what} for ${id}. Check HF_ENDPOINT, or choose a folder that holds the model.`);

  const { data } = listingSchema.safeParse(await json(`api/models/${id}/revision/${revision}`));
  if (!data) throw unlike('list of files');
  const names = data.siblings
    .map(({ rfilename }) => rfilename)
    .filter((name) => SIDE_FILES.includes(name) || WEIGHTS_NAME.test(name));
  const lacks = (what: string) =>
    new InputError(`${id} has no ${what}. Choose a whole checkpoint, not an adapter or a GGUF.`);
  if (!names.includes('config.json')) throw lacks('config.json');
  checkConfig(await json(`${id}/resolve/${data.sha}/config.json`));
  const missing = missingWeights(names) ?? (names.includes('tokenizer.json') ? undefined : 'tokenizer.json');
  if (missing) throw lacks(missing);

  const describe = async (name: string): Promise<ReleaseFile> => {
    const { bytes, hash } = await ask((signal) => hub.describe(`${id}/resolve/${data.sha}/${name}`, signal));
    if (!(bytes > 0) || !/^([\da-f]{40}|[\da-f]{64})$/.test(hash)) throw unlike(`size and hash of ${name}`);
    return hash.length === 64 ? { name, bytes, sha256: hash } : { name, bytes, gitId: hash };
  };
  const files = (await Promise.all(names.map(describe))).sort((a, b) => a.bytes - b.bytes);
  const licence = [data.cardData?.license_name, data.cardData?.license].find((name) => typeof name === 'string');
  return {
    id,
    revision: data.sha,
    files,
    licence: licence ?? 'no stated licence',
    parameters: data.safetensors?.total ?? releaseBytes({ files }) / 2,
  };
}
