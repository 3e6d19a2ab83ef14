import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import sharp, { type Metadata } from 'sharp';
import { InputError } from '../errors';
import type { Size } from './box';
import type { ImageFile } from './file';
import { Picture } from './picture';

const MAX_PIXELS = 200e6;
/** A drawing has no size of its own worth keeping, so its long edge is drawn at this many pixels. */
const SVG_EDGE = 2048;

/** Decodes to what a viewer shows: upright, in sRGB, the first frame, and with transparency filled in. */
export async function decodeImage(file: ImageFile): Promise<Picture> {
  const { name } = file;
  if (file.bytes.length === 0) throw new InputError(`${name} is empty. Save the image again.`);
  const { bytes, metadata } = await readable(file);
  const isDrawing = metadata.format === 'svg';
  if (isDrawing) checkDrawing(file);
  else checkPixels(name, metadata);
  const density = isDrawing
    ? Math.min(Math.max((72 * SVG_EDGE) / Math.max(metadata.width, metadata.height), 1), 1e5)
    : undefined;
  try {
    const { data, info } = await sharp(bytes, { autoOrient: true, failOn: 'error', density })
      .toColourspace('srgb')
      .ensureAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    return new Picture(flatten(data), info.width, info.height);
  } catch {
    throw unreadable(file, true);
  }
}

async function readable(file: ImageFile): Promise<{ bytes: Uint8Array; metadata: Metadata }> {
  const inspect = async (bytes: Uint8Array) => ({
    bytes,
    metadata: await sharp(bytes, { limitInputPixels: false }).metadata(),
  });
  const format = FORMATS_BEYOND_SHARP.find(({ signature }) => signature.test(headOf(file)))?.format;
  try {
    return await inspect(format ? await toPng(file, format) : file.bytes);
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(file, false);
  }
}

/* eslint-disable no-control-regex -- file signatures are binary */
const FORMATS_BEYOND_SHARP = [
  { format: 'BMP', signature: /^BM.{12}.\0\0\0/s },
  { format: 'ICO', signature: /^\0\0\x01\0/ },
  { format: 'AVIF', signature: /^.{4}ftypavis/s },
] as const;
/* eslint-enable no-control-regex */

type FormatBeyondSharp = (typeof FORMATS_BEYOND_SHARP)[number]['format'];

async function toPng({ name, bytes }: ImageFile, format: FormatBeyondSharp): Promise<Uint8Array> {
  const magick = await import('@imagemagick/magick-wasm');
  await magick.initializeImageMagick(
    await readFile(createRequire(import.meta.url).resolve('@imagemagick/magick-wasm/magick.wasm')),
  );
  const settings = new magick.MagickReadSettings({ format });
  checkPixels(name, magick.MagickImageInfo.create(bytes, settings));
  return magick.ImageMagick.readCollection(bytes, settings, (frames) => {
    // An icon holds one picture at several sizes.
    const frame = frames.reduce((best, next) => (next.width > best.width ? next : best));
    return frame.write(magick.MagickFormat.Png32, (png) => png.slice());
  });
}

function checkPixels(name: string, { width, height }: Size): void {
  if (width * height <= MAX_PIXELS) return;
  throw new InputError(
    `${name} has ${width} × ${height} pixels; the limit is ${MAX_PIXELS / 1e6} million. Crop or shrink it.`,
  );
}

/** sharp's WebAssembly build would leave the text out without a word. */
function checkDrawing({ name, bytes }: ImageFile): void {
  if ('emscripten' in sharp.versions && /<(\w+:)?text[\s>]/.test(Buffer.from(bytes).toString())) {
    throw new InputError(
      `The text in ${name} cannot be drawn on this platform. Export it as a PNG and ask about that.`,
    );
  }
}

/** Fills transparency with white, or with black behind light content, so that a white icon is not blank. */
function flatten(rgba: Uint8Array): Uint8Array {
  let coverage = 0;
  let darkCoverage = 0;
  for (let i = 0; i < rgba.length; i += 4) {
    coverage += rgba[i + 3];
    if (rgba[i] + rgba[i + 1] + rgba[i + 2] < 3 * 200) darkCoverage += rgba[i + 3];
  }
  const background = darkCoverage < coverage * 0.01 ? 0 : 255;
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    const alpha = rgba[from + 3] / 255;
    for (let channel = 0; channel < 3; channel++)
      rgb[to++] = rgba[from + channel] * alpha + background * (1 - alpha) + 0.5;
  }
  return rgb;
}

const headOf = ({ bytes }: ImageFile): string => Buffer.from(bytes.subarray(0, 64)).toString('latin1');

function unreadable(file: ImageFile, hasImageHeader: boolean): InputError {
  const causes: [RegExp, string][] = [
    [/^%PDF/, 'is a PDF. Export the page as a PNG and ask about that.'],
    [/^version https:\/\/git-lfs/, 'is a Git LFS pointer. Run "git lfs pull" to fetch the image.'],
    [/^.{4}ftyp(hei[cxms]|hev[cx]|mif1)/s, 'is a HEIC image, which cannot be read. Export it as a JPEG or PNG.'],
  ];
  const otherwise = hasImageHeader
    ? 'is cut off or damaged. Save or download it again.'
    : 'is not an image, or is damaged. Choose a PNG, JPEG, WebP, GIF, AVIF, TIFF, BMP, ICO or SVG file.';
  return new InputError(`${file.name} ${causes.find(([signature]) => signature.test(headOf(file)))?.[1] ?? otherwise}`);
}
