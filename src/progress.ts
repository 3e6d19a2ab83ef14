/** What a person is waiting for before an answer starts. */
export interface Progress {
  phase: 'download' | 'convert' | 'load' | 'check';
  /** From 0 to 1, where it is known. */
  fraction?: number;
  totalBytes?: number;
}

export type OnProgress = (progress: Progress) => void;

export function formatBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function describeProgress({ phase, fraction, totalBytes }: Progress): string {
  const activity = {
    download: `Downloading the model${totalBytes ? ` (${formatBytes(totalBytes)})` : ''}`,
    convert: 'Converting the model, once',
    load: 'Loading the model',
    check: 'Checking the model, once',
  }[phase];
  return fraction === undefined ? `${activity}…` : `${activity}… ${Math.floor(fraction * 100)}%`;
}
