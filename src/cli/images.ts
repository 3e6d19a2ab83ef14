import { fstatSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError } from '../errors';
import { type ImageFile, readImageFile } from '../image/file';
import { checkImageFile } from '../image/limits';

/** `-` is standard input. */
export async function readImageArgument(path: string): Promise<ImageFile> {
  if (path !== '-') return readImageFile(path);
  if (process.stdin.isTTY) throw new InputError('"-" reads an image from standard input. Pipe one in, or give a path.');
  const name = 'standard input';
  const redirected = fstatSync(process.stdin.fd);
  checkImageFile(name, { isFolder: redirected.isDirectory(), size: redirected.size });
  const bytes = await buffer(
    (async function* () {
      let size = 0;
      for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
        checkImageFile(name, { isFolder: false, size: (size += chunk.length) });
        yield chunk;
      }
    })(),
  );
  return { name, bytes };
}
