import { existsSync, statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { dirname } from 'node:path';
import { InputError } from '../errors';
import { formatBytes } from '../progress';
import { CATALOGUE, type CatalogueEntry } from './catalogue';

export interface Room {
  memoryBytes: number;
  diskBytes: number;
}

/** A container's limit counts. */
export const memoryHere = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

export function roomAt(folder: string): Room {
  if (!existsSync(folder) && dirname(folder) !== folder) return roomAt(dirname(folder));
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some network drives report no size.
  return { memoryBytes: memoryHere(), diskBytes: blocks > 0 ? bavail * bsize : Infinity };
}

/** A converted weight takes a little over a byte. For the rest of the memory, see docs/models.md. */
export function needsOf(parameters: number, bytesToDownload: number): Room {
  return {
    memoryBytes: 1.3 * parameters + Math.min(3e9, 1.6 * parameters),
    diskBytes: bytesToDownload + 1.2 * parameters,
  };
}

export const needsOfEntry = ({ bytes }: CatalogueEntry): Room => needsOf(bytes / 2, bytes);

const fits = (needs: Room, room: Room) => needs.memoryBytes <= room.memoryBytes && needs.diskBytes <= room.diskBytes;

/** The largest model that has run on real weights and fits in memory, or else the smallest. The disk does not count, or the choice would change from day to day. */
export function automaticModel(memoryBytes = memoryHere()): CatalogueEntry {
  const proven = CATALOGUE.filter(({ realWeights }) => realWeights).sort((a, b) => b.bytes - a.bytes);
  return proven.find((entry) => needsOfEntry(entry).memoryBytes <= memoryBytes) ?? proven[proven.length - 1];
}

export function checkFit(name: string, needs: Room, room: Room): void {
  if (fits(needs, room)) return;
  const lack =
    needs.memoryBytes > room.memoryBytes
      ? `${name} needs ${formatBytes(needs.memoryBytes)} of memory, and this machine has ${formatBytes(room.memoryBytes)}.`
      : `${name} needs ${formatBytes(needs.diskBytes)} of disk, and ${formatBytes(room.diskBytes)} is free. Free some, or move the store with ICOT_HOME.`;
  const smaller = CATALOGUE.filter((entry) => !entry.gated && fits(needsOfEntry(entry), room))
    .sort((a, b) => b.bytes - a.bytes)
    .at(0);
  throw new InputError(smaller ? `${lack} ${smaller.id} would fit.` : lack);
}
