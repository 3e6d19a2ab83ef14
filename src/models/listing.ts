import { existsSync } from 'node:fs';
import { releaseBytes } from '../hub/download';
import { formatBytes } from '../progress';
import { CATALOGUE } from './catalogue';
import { locateEntry, pendingDownload } from './store';

/** `icot models --json` prints these, so fields are only ever added. */
export interface ListedModel {
  id: string;
  revision: string;
  licence: string;
  bytes: number;
  memoryBytes: number;
  downloaded: boolean;
  /** Some of it is in the store, so there is something to remove. */
  stored: boolean;
  auto: boolean;
}

export function listModels(): ListedModel[] {
  return CATALOGUE.map((entry, index) => {
    const { id, revision, licence, memoryBytes } = entry;
    const location = locateEntry(entry);
    const [downloaded, stored] = [!pendingDownload(location), existsSync(location.checkpoint)];
    return { id, revision, licence, bytes: releaseBytes(entry), memoryBytes, downloaded, stored, auto: index === 0 };
  });
}

export function describeModel({ bytes, memoryBytes, licence }: ListedModel): string {
  return [`${formatBytes(bytes)} download`, `${formatBytes(memoryBytes)} of memory`, licence].join(' · ');
}
