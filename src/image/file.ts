import { readFile, stat } from 'node:fs/promises';
import { codeOf, InputError, messageOf } from '../errors';
import { checkImageFile } from './limits';

/** An image as it is stored. The name is for messages and captions: the content decides the format. */
export interface ImageFile {
  name: string;
  bytes: Uint8Array;
}

export async function readImageFile(path: string): Promise<ImageFile> {
  try {
    const stats = await stat(path);
    checkImageFile(path, { isFolder: stats.isDirectory(), size: stats.size });
    return { name: path, bytes: await readFile(path) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (codeOf(error) === 'ENOENT') throw new InputError(`There is no file at ${path}. Check the path.`);
    throw new InputError(
      `Cannot read ${path} (${codeOf(error) ?? messageOf(error)}). Check the path and its permissions.`,
    );
  }
}
