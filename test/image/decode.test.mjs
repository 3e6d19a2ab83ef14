import sharp from 'sharp';
import { expect, test } from 'vitest';
import { InputError } from '../../src/errors';
import { decodeImage } from '../../src/image/decode';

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

async function ico() {
  const pngs = [await redAndBlue().resize(16, 8).png().toBuffer(), await redAndBlue().png().toBuffer()];
  const header = Buffer.from([
    0,
    0,
    1,
    0,
    2,
    0,
    ...[16, 64].flatMap((width) => [width, width / 2, 0, 0, 1, 0, 32, ...new Array(9).fill(0)]),
  ]);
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
  ['BMP', bmp],
  ['ICO', ico],
])('%s gives the same picture, whatever the file is called', async (_name, make) => {
  const picture = await decode(await make());
  expect([picture.width, picture.height]).toEqual([64, 32]);
  const found = [...pixel(picture, 8, 8), ...pixel(picture, 56, 24)];
  expect(found).toEqual([200, 0, 0, 0, 0, 200].map((value) => expect.closeTo(value, -1.2)));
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
  [/cut off/, async () => (await redAndBlue().png({ compressionLevel: 0 }).toBuffer()).subarray(0, 3000)],
])('a file that cannot be shown is refused with its cause: %s', async (message, make) => {
  const error = await decode(await make()).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
