import { readFile, stat } from 'node:fs/promises';
import { codeOf, InputError, messageOf } from '../errors';

export const MAX_IMAGE_BYTES = 256 * 2 ** 20;

/** An image as it is stored. The name is for messages and captions: the content decides the format. */
export interface ImageFile {
  name: string;
  bytes: Uint8Array;
}

export function checkImageFile(name: string, file: { isFolder: boolean; size: number }): void {
  if (file.isFolder) throw new InputError(`${name} is a folder. Choose an image file in it.`);
  if (file.size > MAX_IMAGE_BYTES) {
    throw new InputError(`${name} is larger than ${MAX_IMAGE_BYTES / 2 ** 20} MiB. Crop or shrink it first.`);
  }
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
