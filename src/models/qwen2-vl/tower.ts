import { type Box, type Grid, gridBoxes, sizeOf } from '../../image/box';
import type { Picture } from '../../image/picture';
import { rotationsBy } from '../../onnx/cache';
import { dataOf, floats, type Session, type Tensors } from '../../onnx/runtime';
import type { Budget } from '../catalogue';
import type { Eyes } from '../family';
import type { Cell, Detail, View, Visual } from '../seam';
import { windowCells } from '../window';
import type { PixelConfig } from './config';
import { cellGrid, patchesOf, patchLength, type PatchPlace, patchPlaces } from './patches';

const ROPE_THETA = 10_000;
/** In token budgets. The publisher's own limit is 16,384 tokens, which would fill the context. */
const MOST_TOKENS: Record<Detail, number> = { glance: 1 / 4, survey: 1, full: 4 };
/** A small crop is enlarged to this share of the budget, which is what makes it a close-up. */
const FEWEST_TOKENS = 1 / 16;

export interface TowerConfig extends PixelConfig, Budget {
  headSize: number;
  /** Inputs that this generation's graph has besides patches and rotations. */
  moreInputs?: (places: PatchPlace[], patchGrid: Grid) => Tensors;
}

/** Positions in two dimensions: all cells start from one position, and the text goes on after the longer side. */
function asImage(cells: Cell[], columns: number): Visual {
  const side = Math.max(columns, Math.ceil(cells.length / columns));
  const placed = cells.map((cell, index) => ({
    ...cell,
    offset: {
      row: Math.floor(index / columns),
      column: index % columns,
      advance: index === cells.length - 1 ? side : 0,
    },
  }));
  return { cells: placed, fragments: [{ markup: '<|vision_start|>' }, ...placed, { markup: '<|vision_end|>' }] };
}

/** Reads a picture whole, at nearly its own shape. */
export class Tower implements Eyes {
  constructor(
    private readonly session: Session,
    private readonly config: TowerConfig,
  ) {}

  readonly frame = (cells: Cell[]): Visual => asImage(cells, Math.ceil(Math.sqrt(cells.length)));

  readonly see = async (picture: Picture, box: Box, detail: Detail, stop: AbortSignal): Promise<View> => {
    const { patchSize, merge, minPixels, maxPixels, tokenBudget, patchCount } = this.config;
    const cellSize = patchSize * merge;
    const most = Math.floor(Math.min(MOST_TOKENS[detail] * tokenBudget, maxPixels / cellSize ** 2));
    const fewest = Math.max(minPixels / cellSize ** 2, detail === 'full' ? 1 : FEWEST_TOKENS * tokenBudget);
    const grid = cellGrid(sizeOf(box), cellSize, Math.min(fewest, most), most);
    const size = { width: grid.columns * cellSize, height: grid.rows * cellSize };
    const scaled = await picture.bicubicView(box, size);
    stop.throwIfAborted();

    const { features } = await this.session.run(this.inputsFor(scaled, grid));
    const [depths, count, width] = features.dims;
    const cells = gridBoxes(box, grid).map((cellBox, index) => ({
      box: cellBox,
      features: Array.from({ length: depths }, (_, depth) => {
        const start = (depth * count + index) * width;
        return dataOf(features).subarray(start, start + width);
      }),
    }));
    const lookSize = { patches: patchCount, window: windowCells(box, count) };
    return { ...asImage(cells, grid.columns), box, grid, size, lookSize };
  };

  private inputsFor(picture: Picture, grid: Grid): Tensors {
    const { merge, headSize, moreInputs } = this.config;
    const places = patchPlaces(grid, merge);
    // Half of the pairs of channels turn with the row, and half with the column.
    const pairs = headSize / 4;
    const frequencies = Array.from({ length: pairs }, (_, pair) => ROPE_THETA ** (-pair / pairs));
    const angles = places.flat().flatMap((position) => frequencies.map((frequency) => position * frequency));
    return {
      patches: floats(patchesOf(picture, places, this.config), [1, places.length, patchLength(this.config)]),
      ...rotationsBy(Float32Array.from(angles), places.length),
      ...moreInputs?.(places, { rows: grid.rows * merge, columns: grid.columns * merge }),
    };
  }
}
