import { createHash } from 'node:crypto';
import { InputError } from '../errors';
import type { Box } from '../image/box';
import type { ImageFile } from '../image/file';
import type { KeptImage } from './conversation';
import type { Engines } from './engines';

export type ImageSource = () => Promise<ImageFile>;

/** About two screens' worth. */
const DETAIL_PIXELS = 4e6;

/** The pixels of one conversation's images. */
export class Album {
  /** Not stored: a conversation that is reopened goes on with its own copies, whatever became of the files. */
  private readonly sources = new WeakMap<KeptImage, ImageSource>();
  private readonly previews = new Map<string, string>();

  constructor(
    private readonly engines: Engines,
    readonly bytes = new Map<string, Uint8Array>(),
  ) {}

  async add(source: ImageSource): Promise<KeptImage> {
    return this.keep(await source(), source);
  }

  /** The image as its file is now. If the file has gone, the copy serves. */
  async refreshed(image: KeptImage): Promise<KeptImage> {
    const source = this.sources.get(image);
    const file = await source?.().catch(() => undefined);
    return source && file && hashOf(file) !== image.hash ? this.keep(file, source) : image;
  }

  file({ name, hash }: KeptImage): ImageFile {
    const bytes = this.bytes.get(hash);
    if (!bytes) throw new InputError(`The stored copy of ${name} is lost. Start a new conversation with the image.`);
    return { name, bytes };
  }

  /** A data URL. */
  async preview(image: KeptImage): Promise<string> {
    const url =
      this.previews.get(image.hash) ?? (await this.engines.withPictures((engine) => engine.preview(this.file(image))));
    this.previews.set(image.hash, url);
    return url;
  }

  /** A PNG, pixel for pixel unless the part is very large. */
  detail(image: KeptImage, box: Box): Promise<Uint8Array> {
    return this.engines.withPictures((engine) => engine.png(this.file(image), box, DETAIL_PIXELS));
  }

  private async keep(file: ImageFile, source: ImageSource): Promise<KeptImage> {
    const image = { ...(await this.engines.withPictures((engine) => engine.inspect(file))), hash: hashOf(file) };
    this.bytes.set(image.hash, file.bytes);
    this.sources.set(image, source);
    return image;
  }
}

const hashOf = ({ bytes }: ImageFile): string => createHash('sha256').update(bytes).digest('hex');
