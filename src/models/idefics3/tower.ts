import { type Box, type Grid, gridBoxes, sizeOf } from '../../image/box';
import type { Picture } from '../../image/picture';
import { dataOf, floats, type Session } from '../../onnx/runtime';
import type { Cell, Detail, View, Visual } from '../seam';
import type { VisionConfig } from './config';
import { patchesOf, tileGrid } from './tiles';

const DELIMITER = '<fake_token_around_image>';
const ONE_TILE: Grid = { rows: 1, columns: 1 };
/** Shares of a view's cells. The patches' is the one that did best in the ICoT paper: 64 of 1,024. */
const LOOK_SHARE = { patches: 4 / 64, window: 12 / 64 };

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
    const overview = await this.encode(picture, box, ONE_TILE, stop);
    const whole = frame(overview.cells);
    const tiles = detail === 'full' ? tileGrid(sizeOf(box), this.config) : ONE_TILE;
    if (tiles.rows * tiles.columns === 1) return viewOf(whole, box, overview.grid);

    const { cells, grid, cellsByTile } = await this.encode(picture, box, tiles, stop);
    const fragments = cellsByTile.flatMap((tileCells, index) => {
      const [row, column] = [Math.floor(index / tiles.columns) + 1, (index % tiles.columns) + 1];
      return [
        { markup: `${DELIMITER}<row_${row}_col_${column}>` },
        ...tileCells,
        { markup: column === tiles.columns ? '\n' : '' },
      ];
    });
    return viewOf({ cells, fragments: [...fragments, { markup: '\n' }, ...whole.fragments] }, box, grid);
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
          return (cells[place] = { box: boxes[place], embedding });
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

function viewOf(visual: Visual, box: Box, grid: Grid): View {
  const share = (fraction: number) => Math.max(1, Math.round(fraction * visual.cells.length));
  return { ...visual, box, grid, lookSize: { patches: share(LOOK_SHARE.patches), window: share(LOOK_SHARE.window) } };
}
