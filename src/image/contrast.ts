import type { Box, Grid } from './box';
import type { Picture } from './picture';

/** Pixels along a cell's side: about what a model sees of it. */
const SAMPLES = 64;

/** How much each cell of a grid varies in brightness, in row-major order. A blank cell gives 0. */
export async function contrastOfCells(picture: Picture, box: Box, { rows, columns }: Grid): Promise<Float32Array> {
  const { rgb, width, height } = await picture.view(box, { width: columns * SAMPLES, height: rows * SAMPLES });
  const [sums, squares] = [0, 1].map(() => new Float64Array(rows * columns));
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 3) {
      const cell = Math.floor(y / SAMPLES) * columns + Math.floor(x / SAMPLES);
      const brightness = (77 * rgb[at] + 150 * rgb[at + 1] + 29 * rgb[at + 2]) >> 8;
      sums[cell] += brightness;
      squares[cell] += brightness ** 2;
    }
  }
  return Float32Array.from(sums, (sum, cell) => Math.sqrt(squares[cell] / SAMPLES ** 2 - (sum / SAMPLES ** 2) ** 2));
}
