import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { InputError } from '../../src/errors';
import { decodeImage } from '../../src/image/decode';
import { SAMPLE } from '../support/cli.mjs';
import { serve } from '../support/server.mjs';

const decode = (bytes) => decodeImage({ name: 'file.png', bytes: Buffer.from(bytes) });
const pixel = ({ rgb, width }, x, y) => [...rgb.subarray((y * width + x) * 3, (y * width + x + 1) * 3)];
const svg = (content) => Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="64" height="32">${content}</svg>`);
const redAndBlue = () =>
  sharp(svg('<path d="M0 0h32v32H0z" fill="#c80000"/><path d="M32 0h32v32H32z" fill="#0000c8"/>')).removeAlpha();

function bmp() {
  const file = Buffer.alloc(54 + 64 * 32 * 3);
  file.write('BM');
  for (const [offset, value] of [
    [2, file.length],
    [10, 54],
    [14, 40],
    [18, 64],
    [22, 32],
    [26, 1 + (24 << 16)],
  ])
    file.writeUInt32LE(value, offset);
  for (let i = 0; i < 64 * 32; i++) file[54 + i * 3 + (i % 64 < 32 ? 2 : 0)] = 200;
  return file;
}

/** Only its header is huge, which is all that should be read of it. */
async function hugeJpeg() {
  const jpeg = await redAndBlue().jpeg().toBuffer();
  const size = jpeg.indexOf(Buffer.from([0xff, 0xc0])) + 5;
  return jpeg.fill(0x7f, size, size + 4);
}

async function ico() {
  const pngs = [await redAndBlue().resize(16, 8).png().toBuffer(), await redAndBlue().png().toBuffer()];
  const entries = [16, 64].flatMap((width) => [width, width / 2, 0, 0, 1, 0, 32, ...new Array(9).fill(0)]);
  const header = Buffer.from([0, 0, 1, 0, 2, 0, ...entries]);
  for (const [offset, value] of [
    [14, pngs[0].length],
    [18, 38],
    [30, pngs[1].length],
    [34, 38 + pngs[0].length],
  ])
    header.writeUInt32LE(value, offset);
  return Buffer.concat([header, ...pngs]);
}

test.each([
  ...['png', 'jpeg', 'webp', 'gif', 'avif', 'tiff'].map((format) => [
    format,
    () => redAndBlue().toFormat(format).toBuffer(),
  ]),
  ['16-bit PNG', () => redAndBlue().toColourspace('rgb16').png().toBuffer()],
  ['JPEG turned by its EXIF', () => redAndBlue().rotate(270).withMetadata({ orientation: 6 }).jpeg().toBuffer()],
  ['CMYK JPEG with a profile', () => redAndBlue().withIccProfile('cmyk').jpeg({ quality: 100 }).toBuffer(), 'loosely'],
  ['Display P3 PNG', () => redAndBlue().withIccProfile('p3').png().toBuffer()],
  ['16-bit Display P3 PNG', () => redAndBlue().withIccProfile('p3').toColourspace('rgb16').png().toBuffer()],
  [
    '16-bit sRGB TIFF',
    () => redAndBlue().withIccProfile('srgb').toColourspace('rgb16').tiff({ compression: 'lzw' }).toBuffer(),
  ],
  ['BMP', bmp],
  ['ICO', ico],
])('%s gives the same picture, whatever the file is called', async (_name, make, isLoose) => {
  const picture = await decode(await make());
  expect([picture.width, picture.height]).toEqual([64, 32]);
  const found = [...pixel(picture, 8, 8), ...pixel(picture, 56, 24)];
  expect(found).toEqual([200, 0, 0, 0, 0, 200].map((value) => expect.closeTo(value, isLoose ? -2.2 : -1.2)));
});

test('a grey image gets three channels', async () => {
  const grey = sharp(Buffer.from([7, 90]), { raw: { width: 2, height: 1, channels: 1 } }).toColourspace('b-w');
  expect([...(await decode(await grey.png().toBuffer())).rgb]).toEqual([7, 7, 7, 90, 90, 90]);
});

test.each([
  ['#000', 255],
  ['#fff', 0],
])('a small %s drawing is drawn large, on a background that contrasts', async (fill, background) => {
  const picture = await decode(svg(`<circle cx="32" cy="16" r="8" fill="${fill}"/>`));
  expect([picture.width, pixel(picture, 0, 0)[0], pixel(picture, 1024, 512)[0]]).toEqual([
    2048,
    background,
    255 - background,
  ]);
});

test.each([
  [/is empty/, () => ''],
  [/is not an image/, () => 'hello'],
  [/is a PDF/, () => '%PDF-1.7\n'],
  [/Git LFS pointer/, () => 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n'],
  [/HEIC/, () => '\0\0\0\x18ftypheic\0\0\0\0mif1heic'],
  [/is a web page/, () => '<!DOCTYPE html><html><body><svg/></body></html>'],
  [/faulty SVG/, () => svg('<g>').subarray(0, -3)],
  [/limit is 200 million/, hugeJpeg],
  [/cut off/, async () => (await redAndBlue().jpeg().toBuffer()).subarray(0, 100)],
  [/cut off/, () => bmp().subarray(0, 2000)],
  [/cut off/, async () => (await redAndBlue().png({ compressionLevel: 0 }).toBuffer()).subarray(0, 3000)],
])('a file that cannot be shown is refused with its cause: %s', async (message, make) => {
  const error = await decode(await make()).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test.each([
  ['white lettering beside a blue logo', '#06c', 0],
  ['white lettering beside black', '#000', 128],
])('%s on transparency stays visible', async (_, fill, background) => {
  const png = await sharp(
    svg(`<path d="M4 4h20v24H4z" fill="${fill}"/><path d="M34 4h4v24h-4zM46 4h4v24h-4z" fill="#fff"/>`),
  )
    .png()
    .toBuffer();
  expect(pixel(await decode(png), 0, 0)[0]).toBe(background);
});

test.each([
  ['gif', 'frames'],
  ['webp', 'frames'],
  ['tiff', 'pages'],
])('of a %s with several %s, the first is used and the person is told', async (format, parts) => {
  const pages = await Promise.all([redAndBlue(), redAndBlue().flop()].map((page) => page.png().toBuffer()));
  const picture = await decode(
    await sharp(pages, { join: { animated: true } })
      .toFormat(format)
      .toBuffer(),
  );
  expect([picture.height, pixel(picture, 8, 8)[0] > 150, picture.notice]).toEqual([
    32,
    true,
    expect.stringContaining(`several ${parts}`),
  ]);
  expect((await decode(await redAndBlue().toFormat(format).toBuffer())).notice).toBeUndefined();
});

test.each([
  [1, 1],
  [5000, 1],
  [1, 5000],
  [400, 30_000],
])('%i × %i pixels can be decoded, encoded for a model and previewed', async (width, height) => {
  const picture = await decode(
    await sharp({ create: { width, height, channels: 3, background: '#c80000' } })
      .png()
      .toBuffer(),
  );
  const size = { width: 64, height: 64 };
  for (const view of ['view', 'bicubicView'])
    expect(pixel(await picture[view]([0, 0, width, height], size), 63, 63)).toEqual([200, 0, 0]);
  expect(await picture.preview()).toMatch(/^data:image\/jpeg/);
});

const inkOf = ({ rgb }) => rgb.filter((value) => value < 128).length;
const LABEL = '<text x="2" y="20" font-family="Some Font">Größe</text>';

test.each([
  [
    'with a byte order mark and a comment',
    (text) => Buffer.from(`\uFEFF<?xml version="1.0"?>\r\n<!-- <b> -->\r\n${text}`),
  ],
  ['in UTF-16', (text) => Buffer.from(`\uFEFF<?xml version="1.0" encoding="UTF-16"?>${text}`, 'utf16le')],
  ['in Latin-1', (text) => Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${text}`, 'latin1')],
  [
    'with a doctype',
    (text) =>
      `<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">${text}`,
  ],
])('an SVG %s is drawn with its text', async (_, save) => {
  const ink = inkOf(await decode(svg(LABEL)));
  expect([ink > 100_000, inkOf(await decode(save(String(svg(LABEL)))))]).toEqual([true, ink]);
});

test("a diagram's HTML labels are drawn", async () => {
  const label =
    '<foreignObject width="64" height="32"><div xmlns="http://www.w3.org/1999/xhtml"><p>Start</p></div></foreignObject>';
  expect(inkOf(await decode(svg(`<path d="M0 0h64v32H0z" fill="#fff"/>${label}`)))).toBeGreaterThan(100_000);
});

test('an SVG loads no file and no address, and says that they are left out', async () => {
  let requests = 0;
  const url = await serve((_, response) => response.end(String(++requests)));
  const images = [`${url}/a.png`, SAMPLE, pathToFileURL(SAMPLE)].map(
    (href) => `<image href="${href}" width="64" height="32"/>`,
  );
  const picture = await decode(svg(`<path d="M0 0h64v32H0z" fill="#fff"/>${images.join('')}`));
  expect([inkOf(picture), requests, picture.notice]).toEqual([0, 0, expect.stringContaining('outside itself')]);
});
