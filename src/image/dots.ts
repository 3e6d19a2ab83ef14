import { Picture } from './picture';

export const DOT_GRID = 6;

/** Five rows of three pixels, a row to an octal digit. Drawn here because a machine may have no fonts. */
const GLYPHS: Record<string, string> = {
  1: '26227',
  2: '71747',
  3: '71717',
  4: '55711',
  5: '74717',
  6: '74757',
  '(': '12221',
  ')': '42224',
  ',': '00024',
};

/** A copy with a grid of dots, each labelled "(row,column)", in black or white against the pixel under the dot. */
export function withDots({ rgb, width, height }: Picture): Picture {
  const drawn = new Uint8Array(rgb);
  // The size of a glyph's pixel: legible in an overview, and small enough for a label to end before the next dot.
  const unit = Math.max(1, Math.round(Math.min(Math.sqrt(width * height) / 240, width / (DOT_GRID + 1) / 26)));
  for (let row = 1; row <= DOT_GRID; row++) {
    for (let column = 1; column <= DOT_GRID; column++) {
      const [x, y] = [Math.floor((column * width) / (DOT_GRID + 1)), Math.floor((row * height) / (DOT_GRID + 1))];
      const [red, green, blue] = rgb.subarray((y * width + x) * 3);
      const ink = red + green + blue > 3 * 127 ? 0 : 255;
      const paint = (across: number, down: number) => {
        const [left, top] = [x + across * unit, y + down * unit];
        const [start, end] = [left, left + unit].map((edge) => Math.min(Math.max(edge, 0), width));
        for (let line = Math.max(top, 0); line < Math.min(top + unit, height); line++)
          drawn.fill(ink, (line * width + start) * 3, (line * width + end) * 3);
      };
      for (const across of [-1, 0, 1]) for (const down of [-1, 0, 1]) paint(across, down);
      for (const [across, down] of textPixels(`(${row},${column})`)) paint(across + 3, down + 1);
    }
  }
  return new Picture(drawn, width, height);
}

function* textPixels(text: string): Generator<[across: number, down: number]> {
  for (const [place, character] of [...text].entries()) {
    for (const [down, bits] of [...GLYPHS[character]].entries()) {
      for (const across of [0, 1, 2]) if (Number(bits) & (4 >> across)) yield [place * 4 + across, down];
    }
  }
}
