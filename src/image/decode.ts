import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import sharp from 'sharp';
import { InputError } from '../errors';
import type { Size } from './box';
import { renderDrawing, sourceOfDrawing } from './drawing';
import type { ImageFile } from './file';
import { flatten, type Pixels } from './flatten';
import { MAX_IMAGE_BYTES } from './limits';
import { Picture } from './picture';

const MAX_PIXELS = 200e6;

/* eslint-disable no-control-regex -- file signatures are binary */
const FORMATS_BEYOND_SHARP = [
  { format: 'BMP', signature: /^BM.{12}.\0\0\0/s },
  { format: 'ICO', signature: /^\0\0\x01\0/ },
  { format: 'AVIF', signature: /^.{4}ftypavis/s },
] as const;
const GZIP = /^\x1f\x8b/;
const IMAGE_HEADER = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{12}.\0|\0\0\x01\0|.{4}ftypavi)/s;
/* eslint-enable no-control-regex */

type FormatBeyondSharp = (typeof FORMATS_BEYOND_SHARP)[number]['format'];

/** Decodes to what a viewer shows: upright, in sRGB, the first frame, and with transparency filled in. */
export async function decodeImage(file: ImageFile): Promise<Picture> {
  if (file.bytes.length === 0) throw new InputError(`${file.name} is empty. Save the image again.`);
  try {
    const pixels = await pixelsOf(file);
    return new Picture(flatten(pixels), pixels.width, pixels.height, pixels.notice);
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(file);
  }
}

async function pixelsOf(file: ImageFile): Promise<Pixels> {
  const { name, bytes } = file;
  const head = headOf(file);
  const unzipped = GZIP.test(head) ? gunzipSync(bytes, { maxOutputLength: MAX_IMAGE_BYTES / 4 }) : bytes;
  const drawing = sourceOfDrawing({ name, bytes: unzipped });
  if (drawing) return renderDrawing(name, drawing);

  const format = FORMATS_BEYOND_SHARP.find(({ signature }) => signature.test(head))?.format;
  const readable = format ? await toPng(file, format) : bytes;
  const metadata = await sharp(readable, { limitInputPixels: false }).metadata();
  checkPixels(name, metadata);
  const { data, info } = await sharp(readable, { autoOrient: true, failOn: 'error' })
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const isAnimatedPng = metadata.format === 'png' && /acTL.*IDAT/s.test(headOf(file, 4096));
  const hasMore = (metadata.pages ?? 1) > 1 || format === 'AVIF' || isAnimatedPng;
  const part = metadata.format === 'tiff' ? 'page' : 'frame';
  const notice = hasMore ? `${name} has several ${part}s. Only the first is used.` : undefined;
  return { rgba: data, width: info.width, height: info.height, notice };
}

let magickReady: Promise<void> | undefined;

async function toPng({ name, bytes }: ImageFile, format: FormatBeyondSharp): Promise<Uint8Array> {
  const magick = await import('@imagemagick/magick-wasm');
  const wasm = createRequire(import.meta.url).resolve('@imagemagick/magick-wasm/magick.wasm');
  await (magickReady ??= readFile(wasm).then(magick.initializeImageMagick));
  const settings = new magick.MagickReadSettings({ format, ...(format === 'AVIF' && { frameCount: 1 }) });
  checkPixels(name, magick.MagickImageInfo.create(bytes, settings));
  return magick.ImageMagick.readCollection(bytes, settings, (frames) => {
    // An icon holds one picture at several sizes, and the richer of two that are equal comes later.
    const frame = frames.reduce((best, next) => (next.width >= best.width ? next : best));
    return frame.write(magick.MagickFormat.Png32, (png) => png.slice());
  });
}

function checkPixels(name: string, { width, height }: Size): void {
  if (width * height <= MAX_PIXELS) return;
  throw new InputError(
    `${name} has ${width} × ${height} pixels; the limit is ${MAX_PIXELS / 1e6} million. Crop or shrink it.`,
  );
}

const headOf = ({ bytes }: ImageFile, length = 64): string => Buffer.from(bytes.subarray(0, length)).toString('latin1');

function unreadable(file: ImageFile): InputError {
  const causes: [RegExp, string][] = [
    [/^%PDF/, 'is a PDF. Export the page as a PNG and ask about that.'],
    [/^version https:\/\/git-lfs/, 'is a Git LFS pointer. Run "git lfs pull" to fetch the image.'],
    [/^.{4}ftyp(hei[cxms]|hev[cx]|mif1)/s, 'is a HEIC image, which cannot be read. Export it as a JPEG or PNG.'],
    [/^\s*<(!doctype )?html/i, 'is a web page. Save the image itself, not the page that shows it.'],
    [IMAGE_HEADER, 'is cut off or damaged. Save or download it again.'],
  ];
  const otherwise = 'is not an image, or is damaged. Choose a PNG, JPEG, WebP, GIF, AVIF, TIFF, BMP, ICO or SVG file.';
  return new InputError(`${file.name} ${causes.find(([signature]) => signature.test(headOf(file)))?.[1] ?? otherwise}`);
}
