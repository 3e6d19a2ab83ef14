import sharp, { type Sharp } from 'sharp';
import { areaOf, type Box, type Size, sizeOf, wholeBox } from './box';
import { enlarged } from './enlarge';

/** Enough for a region to stay legible when a page enlarges it. */
const PREVIEW_PIXELS = 4e6;
/** Browsers draw no longer image. */
const PREVIEW_EDGE = 16_000;

/** An upright, opaque, full-size image, as RGB bytes. */
export class Picture implements Size {
  constructor(
    readonly rgb: Uint8Array,
    readonly width: number,
    readonly height: number,
    /** Says what of the file is left out, such as further pages. */
    readonly notice?: string,
  ) {}

  /** A part of the picture, stretched to a size. */
  async view(box: Box, { width, height }: Size): Promise<Picture> {
    const rgb = await this.part(box).resize(width, height, { fit: 'fill', kernel: 'lanczos3' }).raw().toBuffer();
    return new Picture(rgb, width, height);
  }

  /** The same, with Pillow's bicubic filter. */
  async bicubicView(box: Box, size: Size): Promise<Picture> {
    const { width, height } = sizeOf(box);
    const shrunk = { width: Math.min(width, size.width), height: Math.min(height, size.height) };
    const rgb = await this.part(box)
      .resize({ ...shrunk, fit: 'fill', kernel: 'cubic' })
      .raw()
      .toBuffer();
    return new Picture(enlarged(rgb, shrunk, size), size.width, size.height);
  }

  /** Evenly spaced bytes: enough to tell pictures apart without reading them through. */
  sample(count: number): number[] {
    return Array.from({ length: count }, (_, index) => this.rgb[Math.floor(((index + 0.5) * this.rgb.length) / count)]);
  }

  png(box = wholeBox(this), maxPixels = Infinity): Promise<Buffer> {
    return this.reduced(box, maxPixels, Infinity).png().toBuffer();
  }

  /** A data URL for a page to show. */
  async preview(maxPixels = PREVIEW_PIXELS): Promise<string> {
    const jpeg = await this.reduced(wholeBox(this), maxPixels, PREVIEW_EDGE)
      .jpeg({ quality: 88, chromaSubsampling: '4:4:4' })
      .toBuffer();
    return `data:image/jpeg;base64,${jpeg.toString('base64')}`;
  }

  private reduced(box: Box, maxPixels: number, maxEdge: number): Sharp {
    const size = sizeOf(box);
    const scale = Math.min(1, Math.sqrt(maxPixels / areaOf(box)), maxEdge / Math.max(size.width, size.height));
    const [width, height] = [size.width, size.height].map((length) => Math.max(1, Math.round(length * scale)));
    return this.part(box).resize(width, height, { fit: 'fill' });
  }

  private part(box: Box): Sharp {
    return this.pipeline().extract({ left: box[0], top: box[1], ...sizeOf(box) });
  }

  private pipeline(): Sharp {
    return sharp(this.rgb, { raw: { width: this.width, height: this.height, channels: 3 } });
  }
}
