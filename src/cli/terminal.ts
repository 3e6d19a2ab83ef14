import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf, InputError } from '../errors';
import { describeProgress } from '../progress';
import type { Listener } from '../worker/engine';

/** A model's text or a file's name must not be able to steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '');

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

/** The line on stderr that says what is being waited for. */
export class StatusLine {
  private shown = '';

  /** On a terminal the line is rewritten. A log gets a new line only when `milestone` changes. */
  show(text: string, milestone = text): void {
    if (process.stderr.isTTY)
      process.stderr.write(`\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
    else if (milestone !== this.shown) process.stderr.write(`${printable(text)}\n`);
    this.shown = milestone;
  }

  clear(): void {
    if (process.stderr.isTTY && this.shown) process.stderr.write('\r\x1b[K');
    this.shown = '';
  }

  say(text: string): void {
    this.clear();
    process.stderr.write(`${printable(text)}\n`);
  }
}

export function progressListener(status: StatusLine, stop: AbortSignal): Listener {
  return {
    stop,
    onProgress: (progress) =>
      status.show(describeProgress(progress), `${progress.phase} ${Math.floor((progress.fraction ?? 0) * 4)}`),
    onDevice: (message) => status.say(message),
  };
}

/** Checks before the work what would otherwise fail after it. */
export function prepareOutput(path: string): void {
  try {
    mkdirSync(dirname(resolve(path)), { recursive: true });
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || !path)
      throw new InputError(`"${path}" is a folder. Give the name of a file to write.`);
    accessSync(existing ? path : dirname(resolve(path)), constants.W_OK);
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`Cannot write ${path} (${codeOf(error)}). Choose another place.`);
  }
}
