import { createHash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { InputError } from '../errors';
import { isDownloaded, recordedRelease, type Release } from '../hub/release';
import { cachedSnapshot } from '../hub/shared-cache';
import { CATALOGUE, type CatalogueEntry } from './catalogue';
import { automaticModel } from './fit';

const NAME = String.raw`\w(?:[\w.-]*\w)?`;
const HUB_ID = new RegExp(`^(?:https://huggingface\\.co/)?(${NAME}/${NAME})(?:@(${NAME}))?/?$`);

/** A model on the hub, and the folder of the store that it is downloaded to. */
export interface HubSource {
  id: string;
  /** A commit or a branch. */
  revision: string;
  folder: string;
  entry?: CatalogueEntry;
}

/** Where a model's files are, or will be. */
export interface ModelLocation {
  name: string;
  checkpoint: string;
  /** Holds the graphs built from the checkpoint. */
  converted: string;
  /** Absent for a folder of the person's own, in which nothing is ever written. */
  source?: HubSource;
}

export function storeFolder(): string {
  return resolve(process.env.ICOT_HOME || envPaths('icot', { suffix: '' }).cache);
}

/** `choice` is `auto`, a catalogue id with or without its publisher, a folder, or any id on the hub with an optional `@revision`. */
export function locateModel(choice: string): ModelLocation {
  if (choice === 'auto') return locateOnHub(automaticModel().id);
  const named = (name: string) => name.toLowerCase() === choice.toLowerCase();
  const path = choice.replace(/^~(?=$|[\\/])/, homedir());
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const entry = CATALOGUE.find(({ id }) => named(id) || (!isFolder && named(basename(id))));
  if (entry) return locateOnHub(entry.id);
  if (isFolder) {
    const checkpoint = realpathSync(path);
    const key = createHash('sha256').update(checkpoint).digest('hex').slice(0, 16);
    return { name: basename(checkpoint), checkpoint, converted: join(storeFolder(), 'converted', `folder-${key}`) };
  }
  const [, id, revision] = HUB_ID.exec(choice) ?? [];
  if (id) return locateOnHub(id, revision);
  throw new InputError(
    `"${choice}" is neither a known model nor a folder. Choose a Hugging Face id such as ${CATALOGUE[0].id}, or a checkpoint's folder.`,
  );
}

export function locateOnHub(id: string, wanted?: string): ModelLocation {
  const entry = CATALOGUE.find((known) => known.id === id);
  const usual = entry?.revision ?? 'main';
  const revision = wanted ?? usual;
  const [key, suffix] = [id.replace('/', '--'), revision === usual ? '' : `@${revision}`];
  const source = {
    id,
    revision,
    folder: join(storeFolder(), 'models', key, revision),
    entry: suffix ? undefined : entry,
  };
  return {
    name: id + suffix,
    checkpoint: (isInStore(source) ? undefined : inSharedCache(source)) ?? source.folder,
    converted: join(storeFolder(), 'converted', key + suffix),
    source,
  };
}

/** Its files, if they are known without asking the hub. */
export function knownRelease({ id, revision, folder, entry }: HubSource): Release | undefined {
  return entry?.files ? { id, revision, files: entry.files } : recordedRelease(folder);
}

function isInStore(source: HubSource): boolean {
  const release = knownRelease(source);
  return release !== undefined && isDownloaded(release, source.folder);
}

/** A later commit than the catalogue's has mostly changed its model card, which is not worth gigabytes. */
function inSharedCache({ id, revision, entry }: HubSource): string | undefined {
  return [revision, ...(entry ? ['main'] : [])]
    .map((candidate) => cachedSnapshot(id, candidate))
    .find((snapshot) => snapshot && isDownloaded({ files: entry?.files ?? [] }, snapshot));
}

/** What has to be downloaded before this model can load, if anything. */
export function pendingDownload({ source, checkpoint }: ModelLocation): HubSource | undefined {
  return source?.folder === checkpoint && !isInStore(source) ? source : undefined;
}

export async function removeModel({ source, converted }: ModelLocation): Promise<void> {
  await rm(converted, { recursive: true, force: true });
  if (source) await rm(source.folder, { recursive: true, force: true });
}
