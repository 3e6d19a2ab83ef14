import { InputError } from '../errors';

export const MAX_IMAGE_BYTES = 256 * 2 ** 20;

export function checkImageFile(name: string, file: { isFolder: boolean; size: number }): void {
  if (file.isFolder) throw new InputError(`${name} is a folder. Choose an image file in it.`);
  if (file.size > MAX_IMAGE_BYTES) {
    throw new InputError(`${name} is larger than ${MAX_IMAGE_BYTES / 2 ** 20} MiB. Crop or shrink it first.`);
  }
}
