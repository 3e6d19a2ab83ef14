import { type Box, type Grid, gridBoxes, type Size, sizeOf } from '../../image/box';
import type { Picture } from '../../image/picture';
import { dataOf, floats, type Session } from '../../onnx/runtime';
import type { Cell, Detail, View, Visual } from '../seam';
import type { VisionConfig } from './config';
import { patchesOf, surveyGrid, tileGrid } from './tiles';

const DELIMITER = '<fake_token_around_image>';
const GRIDS: Record<Detail, (size: Size, config: VisionConfig) => Grid> = {
  glance: () => ({ rows: 1, columns: 1 }),
  survey: surveyGrid,
  full: tileGrid,
};
/** The share of a view's cells that did best in the ICoT paper: 64 of 1,024. */
const PATCH_SHARE = 1 / 16;
/** The share of a view that a window takes, by the view's tiles: the larger the picture, the smaller its print. */
const windowShare = (tiles: number): number => (tiles === 1 ? 3 / 8 : tiles === 2 ? 1 / 4 : 3 / 32);

export function frame(cells: Cell[]): Visual {
  return { cells, fragments: [{ markup: `${DELIMITER}<global-img>` }, ...cells, { markup: DELIMITER }] };
}

/** Turns pixels into cells, laid out as the model saw images in training. */
export class Tower {
  constructor(
    private readonly session: Session,
    private readonly config: VisionConfig,
  ) {}

  async see(picture: Picture, box: Box, detail: Detail, stop: AbortSignal): Promise<View> {
    const tiles = GRIDS[detail](sizeOf(box), this.config);
    const { cells, grid, cellsByTile } = await this.encode(picture, box, tiles, stop);
    const [patches, window] = [PATCH_SHARE, windowShare(cellsByTile.length)].map((share) =>
      Math.ceil(share * cells.length),
    );
    const size = { width: tiles.columns * this.config.tileSize, height: tiles.rows * this.config.tileSize };
    const view = { cells, box, grid, size, lookSize: { patches, window } };
    if (cellsByTile.length === 1) return { ...view, ...frame(cells) };

    const fragments = cellsByTile.flatMap((tileCells, index) => {
      const [row, column] = [Math.floor(index / tiles.columns) + 1, (index % tiles.columns) + 1];
      const lineBreak = row > 1 && column === 1 ? '\n' : '';
      return [{ markup: `${lineBreak}${DELIMITER}<row_${row}_col_${column}>` }, ...tileCells];
    });
    // A survey saves the publisher's closing view of the whole: a close-up comes in its place.
    const ending =
      detail === 'full'
        ? [{ markup: '\n\n' }, ...(await this.see(picture, box, 'glance', stop)).fragments]
        : [{ markup: DELIMITER }];
    return { ...view, fragments: [...fragments, ...ending] };
  }

  private async encode(picture: Picture, box: Box, tiles: Grid, stop: AbortSignal) {
    const { tileSize, patchSize, merge } = this.config;
    const side = tileSize / patchSize / merge;
    const grid = { rows: tiles.rows * side, columns: tiles.columns * side };
    const boxes = gridBoxes(box, grid);
    const scaled = await picture.view(box, { width: tiles.columns * tileSize, height: tiles.rows * tileSize });
    const cells = new Array<Cell>(boxes.length);
    const cellsByTile: Cell[][] = [];
    for (let row = 0; row < tiles.rows; row++) {
      for (let column = 0; column < tiles.columns; column++) {
        stop.throwIfAborted();
        const embeddings = await this.embed(patchesOf(scaled, column * tileSize, row * tileSize, this.config));
        const tileCells = embeddings.map((embedding, index) => {
          const place = (row * side + Math.floor(index / side)) * grid.columns + column * side + (index % side);
          return (cells[place] = { box: boxes[place], features: [embedding] });
        });
        cellsByTile.push(tileCells);
      }
    }
    return { cells, grid, cellsByTile };
  }

  private async embed(patches: Float32Array): Promise<Float32Array[]> {
    const patchLength = 3 * this.config.patchSize ** 2;
    const { embeddings } = await this.session.run({
      patches: floats(patches, [1, patches.length / patchLength, patchLength]),
    });
    const [, count, width] = embeddings.dims;
    return Array.from({ length: count }, (_, index) => dataOf(embeddings).subarray(index * width, (index + 1) * width));
  }
}
