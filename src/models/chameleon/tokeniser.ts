import { type Box, boxAround, centreOf, gridBoxes, sizeOf } from '../../image/box';
import type { Picture } from '../../image/picture';
import { floats, type Session } from '../../onnx/runtime';
import type { Eyes } from '../family';
import type { Cell, Detail, View, Visual } from '../seam';
import { windowCells } from '../window';

export const [IMAGE_START, IMAGE_END] = ['<racm3:break>', '<eoss>'];

interface TokeniserConfig {
  /** It reads one square of this many pixels. */
  side: number;
  rescale: number;
  mean: number[];
  std: number[];
  patchCount: number;
}

/** Turns a square of pixels into a grid of codes, each of which is a word to the decoder. */
export class ImageTokeniser implements Eyes {
  constructor(
    private readonly session: Session,
    private readonly config: TokeniserConfig,
    private readonly embedCode: (code: number) => Float32Array,
  ) {}

  readonly frame = (cells: Cell[]): Visual => ({
    cells,
    fragments: [{ markup: IMAGE_START }, ...cells, { markup: IMAGE_END }],
  });

  /** The publisher keeps only the middle square. A survey has to find evidence anywhere, so it stretches the whole instead. */
  readonly see = async (picture: Picture, wanted: Box, detail: Detail, stop: AbortSignal): Promise<View> => {
    const { side, patchCount } = this.config;
    const shorter = Math.min(sizeOf(wanted).width, sizeOf(wanted).height);
    const box = detail === 'survey' ? wanted : boxAround(centreOf(wanted), { width: shorter, height: shorter }, wanted);
    const size = { width: side, height: side };
    const pixels = floats(this.planesOf(await picture.view(box, size)), [1, 3, side, side]);
    stop.throwIfAborted();
    const { codes } = await this.session.run({ pixels });
    const grid = { rows: Math.sqrt(codes.size), columns: Math.sqrt(codes.size) };
    const cells = gridBoxes(box, grid).map((cellBox, index) => ({
      box: cellBox,
      features: [this.embedCode(Number(codes.data[index]))],
    }));
    const lookSize = { patches: patchCount, window: windowCells(box, cells.length) };
    return { ...this.frame(cells), box, grid, size, lookSize, needsSquares: true };
  };

  private planesOf({ rgb }: Picture): Float32Array {
    const { side, rescale, mean, std } = this.config;
    return new Float32Array(rgb.length).map((_, index) => {
      const [channel, pixel] = [Math.floor(index / side ** 2), index % side ** 2];
      return (rgb[pixel * 3 + channel] * rescale - mean[channel]) / std[channel];
    });
  }
}
