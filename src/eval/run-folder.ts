import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors';
import type { MethodName } from '../reasoning/options';
import { writeWhole } from '../stored-file';
import type { Trace } from '../trace';
import { isRecord, type Item } from './item';

const FORMAT_VERSION = 1;

/** What makes results comparable. Methods, the limit and the shard only say which of them are wanted. */
export interface RunIdentity {
  questions: { name: string; hash: string };
  settings: Record<string, string | number | undefined>;
}

/** One method's attempt at one item. Scores are not stored: they are worked out when a report is made. */
export interface Attempt {
  /** The item's place in the question file, from 0. */
  index: number;
  method: MethodName;
  item: Item;
  /** Of the image file's bytes. It names the image's preview. */
  imageHash?: string;
  trace?: Trace;
  error?: string;
}

/** An evaluation's results, a file to an attempt, so that an interrupted run loses nothing and shards can share a folder. */
export class RunFolder {
  private constructor(
    readonly path: string,
    readonly identity: RunIdentity,
  ) {}

  static open(path: string): RunFolder {
    const stored = readJson(join(path, 'run.json'));
    if (!isRecord(stored) || !isRecord(stored.questions) || !isRecord(stored.settings)) {
      throw new InputError(`${path} holds no evaluation. Give a folder that "icot eval" wrote.`);
    }
    if (stored.version !== FORMAT_VERSION)
      throw new InputError(`${path} was written by a newer icot. Upgrade to read it.`);
    return new RunFolder(path, stored as unknown as RunIdentity);
  }

  static startOrResume(path: string, identity: RunIdentity): RunFolder {
    if (!existsSync(join(path, 'run.json')))
      writeWhole(join(path, 'run.json'), JSON.stringify({ version: FORMAT_VERSION, ...identity }, undefined, 2));
    const folder = RunFolder.open(path);
    const { questions, settings } = folder.identity;
    const changed = differingSettings([settings, identity.settings]).at(0);
    const show = (value: unknown) => JSON.stringify(value) ?? 'unset';
    const clash =
      questions.hash !== identity.questions.hash
        ? 'of other questions'
        : changed && `in which ${changed} is ${show(settings[changed])}, not ${show(identity.settings[changed])}`;
    if (clash) throw new InputError(`${path} holds a run ${clash}. Choose another --out folder.`);
    return folder;
  }

  read(method: string, index: number): Attempt | undefined {
    const stored = readJson(this.attemptPath(method, index));
    return isRecord(stored) && isRecord(stored.item) ? (stored as unknown as Attempt) : undefined;
  }

  readAll(): Attempt[] {
    const list = (...names: string[]) => {
      const folder = join(this.path, 'traces', ...names);
      return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    };
    return list()
      .filter((entry) => entry.isDirectory())
      .flatMap(({ name: method }) =>
        list(method)
          .filter(({ name }) => /^\d+\.json$/.test(name))
          .flatMap(({ name }) => this.read(method, parseInt(name)) ?? []),
      );
  }

  write(attempt: Attempt): void {
    writeWhole(this.attemptPath(attempt.method, attempt.index), JSON.stringify(attempt));
  }

  previewPath(imageHash: string): string {
    return join(this.path, 'images', `${imageHash.replace(/\W/g, '')}.jpg`);
  }

  private attemptPath(method: string, index: number): string {
    return join(this.path, 'traces', method, `${index}.json`);
  }
}

export function differingSettings(all: RunIdentity['settings'][]): string[] {
  const names = new Set(all.flatMap((settings) => Object.keys(settings)));
  return [...names].filter((name) => all.some((settings) => settings[name] !== all[0][name]));
}

/** A missing or damaged file is simply work that is still to do. */
function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
