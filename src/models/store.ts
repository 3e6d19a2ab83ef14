import { createHash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { InputError } from '../errors';
import { isDownloaded } from '../hub/download';
import { CATALOGUE, type CatalogueEntry } from './catalogue';

/** Where a model's files are, or will be. */
export interface ModelLocation {
  name: string;
  checkpoint: string;
  /** Holds the graphs built from the checkpoint. */
  converted: string;
  /** Absent for a folder of the person's own, in which nothing is ever written. */
  entry?: CatalogueEntry;
}

export function storeFolder(): string {
  return resolve(process.env.ICOT_HOME || envPaths('icot', { suffix: '' }).cache);
}

/** `choice` is `auto`, a catalogue id with or without its publisher, or a folder. */
export function locateModel(choice: string): ModelLocation {
  if (choice === 'auto') return locateEntry(CATALOGUE[0]);
  const named = (name: string) => name.toLowerCase() === choice.toLowerCase();
  const path = choice.replace(/^~(?=$|[\\/])/, homedir());
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const entry = CATALOGUE.find(({ id }) => named(id) || (!isFolder && named(basename(id))));
  if (entry) return locateEntry(entry);
  if (!isFolder) {
    const ids = CATALOGUE.map(({ id }) => id).join(', ');
    throw new InputError(`"${choice}" is neither a known model nor a folder. Choose ${ids}, or a checkpoint's folder.`);
  }
  const checkpoint = realpathSync(path);
  const key = createHash('sha256').update(checkpoint).digest('hex').slice(0, 16);
  return { name: basename(checkpoint), checkpoint, converted: join(storeFolder(), 'converted', `folder-${key}`) };
}

export function locateEntry(entry: CatalogueEntry): ModelLocation {
  const key = entry.id.replace('/', '--');
  const checkpoint = join(storeFolder(), 'models', key, entry.revision);
  return { name: entry.id, checkpoint, converted: join(storeFolder(), 'converted', key), entry };
}

/** The catalogue entry that has to be downloaded before this model can load, if any. */
export function pendingDownload({ entry, checkpoint }: ModelLocation): CatalogueEntry | undefined {
  return entry && !isDownloaded(entry, checkpoint) ? entry : undefined;
}

export async function removeModel({ entry, checkpoint, converted }: ModelLocation): Promise<void> {
  await rm(converted, { recursive: true, force: true });
  if (entry) await rm(checkpoint, { recursive: true, force: true });
}
