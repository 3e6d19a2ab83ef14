import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { recordedRelease, releaseBytes } from '../hub/release';
import { formatBytes } from '../progress';
import { CATALOGUE } from './catalogue';
import { automaticModel, memoryHere, needsOf } from './fit';
import { locateOnHub, type ModelLocation, pendingDownload, storeFolder } from './store';

/** `icot models --json` prints these, so fields are only ever added. */
export interface ListedModel {
  id: string;
  revision: string;
  licence: string;
  bytes: number;
  memoryBytes: number;
  fits: boolean;
  gated: boolean;
  /** It has been run with its published weights, and not only checked against transformers with random ones. */
  realWeights: boolean;
  inCatalogue: boolean;
  downloaded: boolean;
  /** Some of it is in the store, so there is something to remove. */
  stored: boolean;
  auto: boolean;
}

/** The catalogue, and then whatever else has been downloaded. */
export function listModels(): ListedModel[] {
  const others = storedModels().filter(({ source }) => !source?.entry);
  return [...CATALOGUE.map(({ id }) => locateOnHub(id)), ...others].flatMap((location) => {
    if (!location.source) return [];
    const { revision, folder, entry } = location.source;
    const bytes = entry?.bytes ?? releaseBytes(recordedRelease(folder) ?? { files: [] });
    const memoryBytes = Math.round(needsOf(bytes / 2, bytes).memoryBytes);
    return {
      id: location.name,
      revision,
      licence: entry?.licence ?? 'see its model card',
      bytes,
      memoryBytes,
      fits: memoryBytes <= memoryHere(),
      gated: entry?.gated ?? false,
      realWeights: entry?.realWeights ?? false,
      inCatalogue: entry !== undefined,
      downloaded: !pendingDownload(location),
      stored: existsSync(folder) || existsSync(location.converted),
      auto: entry === automaticModel(),
    };
  });
}

function storedModels(): ModelLocation[] {
  const foldersIn = (path: string) =>
    existsSync(path)
      ? readdirSync(path, { withFileTypes: true })
          .filter((item) => item.isDirectory())
          .map(({ name }) => name)
      : [];
  const root = join(storeFolder(), 'models');
  return foldersIn(root).flatMap((key) =>
    foldersIn(join(root, key)).flatMap((revision) => {
      const release = recordedRelease(join(root, key, revision));
      return release ? locateOnHub(release.id, revision) : [];
    }),
  );
}

export function describeProof({ realWeights, inCatalogue }: ListedModel): string {
  if (realWeights) return 'run on real weights';
  return inCatalogue ? 'checked on random weights only' : 'not checked';
}

export function describeModel({ bytes, memoryBytes, licence, gated }: ListedModel): string {
  const sizes = [`${formatBytes(bytes)} download`, `${formatBytes(memoryBytes)} of memory`];
  return [...sizes, gated ? `${licence} (gated)` : licence].join(' · ');
}
