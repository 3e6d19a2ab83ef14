import { Hub } from '../hub/client';
import { bytesPresent, download } from '../hub/download';
import { fetchListing, type Release, releaseBytes } from '../hub/release';
import { checkFit, needsOf, roomAt } from '../models/fit';
import { modelTypeOf } from '../models/model-type';
import { type HubSource, knownRelease } from '../models/store';
import type { OnProgress } from '../progress';

/** What a person agrees to before a download. */
export interface Consent {
  model: string;
  bytes: number;
  licence: string;
}

export interface FetchListener {
  stop: AbortSignal;
  onProgress?: OnProgress;
  /** Resolves when the download may start. */
  beforeDownload?: (consent: Consent) => Promise<void>;
}

/** Downloads a model, unless it cannot run here. Of a catalogue model, nothing is asked of the hub before consent. */
export async function fetchModel(source: HubSource, token: string | undefined, listener: FetchListener): Promise<void> {
  const { stop, beforeDownload, onProgress = () => undefined } = listener;
  const { id, folder, entry } = source;
  const hub = new Hub(token);
  const known = knownRelease(source);
  const list = () => fetchListing(hub, known ?? source, (config) => modelTypeOf(config, id), stop);
  const agree = async (bytes: number, parameters: number, licence: string) => {
    checkFit(id, needsOf(parameters, bytes - (known ? bytesPresent(known, folder) : 0)), roomAt(folder));
    await beforeDownload?.({ model: id, bytes, licence });
  };

  let release: Release;
  if (entry) {
    await agree(entry.bytes, entry.bytes / 2, entry.licence);
    release = known ?? (await list());
  } else {
    const listing = (release = await list());
    await agree(releaseBytes(listing), listing.parameters, listing.licence);
  }
  await download(release, folder, { hub, onProgress, stop });
}
