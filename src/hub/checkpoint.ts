import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../errors';
import { elementCount, SafetensorsFile } from './safetensors';

/** The index of shards is not read, so that no file of a checkpoint can name another. */
export const WEIGHTS_NAME = /^model(?:-\d+-of-(\d+))?\.safetensors$/;

/** What these file names lack to be a whole set of weights. */
export function missingWeights(names: string[]): string | undefined {
  const totals = names
    .filter((name) => WEIGHTS_NAME.test(name))
    .map((name) => Number(WEIGHTS_NAME.exec(name)?.[1] ?? 1));
  if (totals.length === 0) return 'model.safetensors';
  return totals.length < Math.min(...totals)
    ? `full set of weights, only ${totals.length} of ${totals[0]} files`
    : undefined;
}

/** A model's folder as its publisher lays it out: JSON files, and weights in one or more safetensors files. */
export class Checkpoint {
  private readonly weightPaths: string[];
  private readonly fileByTensor = new Map<string, SafetensorsFile>();

  constructor(readonly folder: string) {
    const names = readdirSync(folder).filter((name) => this.hasFile(name));
    const missing = missingWeights(names);
    if (missing) throw this.lacks(missing);
    this.weightPaths = names
      .filter((name) => WEIGHTS_NAME.test(name))
      .sort()
      .map((name) => join(folder, name));
    const files = this.weightPaths.map((path) => new SafetensorsFile(path));
    for (const file of files) for (const name of file.names) this.fileByTensor.set(name, file);
  }

  get valueCount(): number {
    return [...this.fileByTensor.keys()].reduce((sum, name) => sum + elementCount(this.shape(name)), 0);
  }

  /** Changes when the weights or their configuration do. */
  get fingerprint(): string {
    const stamps = this.weightPaths.map((path) => statSync(path)).map(({ size, mtimeMs }) => [size, mtimeMs]);
    return createHash('sha256').update(JSON.stringify(stamps)).update(this.text('config.json')).digest('hex');
  }

  hasFile(name: string): boolean {
    return existsSync(join(this.folder, name));
  }

  text(name: string): string {
    if (!this.hasFile(name)) throw this.lacks(name);
    return new TextDecoder().decode(readFileSync(join(this.folder, name)));
  }

  json<T>(name: string, schema: z.ZodType<T>): T {
    const text = this.text(name);
    try {
      return schema.parse(JSON.parse(text));
    } catch (error) {
      const cause = error instanceof z.ZodError ? `has no usable ${error.issues[0].path.join('.')}` : 'is not JSON';
      throw new InputError(`${join(this.folder, name)} ${cause}. Use the file that came with the model.`);
    }
  }

  hasTensor(name: string): boolean {
    return this.fileByTensor.has(name);
  }

  shape(name: string): number[] {
    return this.fileOf(name).shape(name);
  }

  rows(name: string, first: number, count: number): Float32Array {
    return this.fileOf(name).readRows(name, first, count);
  }

  private fileOf(name: string): SafetensorsFile {
    const file = this.fileByTensor.get(name);
    if (!file) throw this.lacks(`tensor named ${name}`);
    return file;
  }

  private lacks(what: string): InputError {
    return new InputError(`${this.folder} has no ${what}. Choose a folder that holds a whole Hugging Face checkpoint.`);
  }
}
