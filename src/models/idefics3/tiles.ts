import type { Grid, Size } from '../../image/box';
import type { Picture } from '../../image/picture';
import type { VisionConfig } from './config';

/** The publisher scales the long edge, makes the short one even, and stretches it to a whole number of tiles. */
export function tileGrid({ width, height }: Size, { tiledSize, tileSize }: VisionConfig): Grid {
  const tiles = (length: number) => {
    const scaled = Math.floor((tiledSize * length) / Math.max(width, height));
    return Math.max(1, Math.ceil((scaled + (scaled % 2)) / tileSize));
  };
  return { rows: tiles(height), columns: tiles(width) };
}

/**
 * One, two or four tiles, which is about a third of the publisher's number at most. They enlarge the picture little,
 * and four lie in a line if it is very long.
 */
export function surveyGrid({ width, height }: Size, { tileSize }: VisionConfig): Grid {
  const [short, long] = [Math.min(width, height) / tileSize, Math.max(width, height) / tileSize];
  const isVeryLong = long > 3 * short && long >= 6;
  const along = isVeryLong ? 4 : long >= 1.5 ? 2 : 1;
  const across = !isVeryLong && short >= 2 ? 2 : 1;
  return width >= height ? { rows: across, columns: along } : { rows: along, columns: across };
}

/** One tile's normalised pixels, a patch to a row, in the order of the patch embedding's weights. */
export function patchesOf(picture: Picture, left: number, top: number, config: VisionConfig): Float32Array {
  const { tileSize, patchSize, mean, std } = config;
  const patches = new Float32Array(3 * tileSize ** 2);
  let next = 0;
  for (let patchTop = top; patchTop < top + tileSize; patchTop += patchSize) {
    for (let patchLeft = left; patchLeft < left + tileSize; patchLeft += patchSize) {
      for (let channel = 0; channel < 3; channel++) {
        for (let y = patchTop; y < patchTop + patchSize; y++) {
          for (let x = patchLeft; x < patchLeft + patchSize; x++) {
            patches[next++] = (picture.rgb[(y * picture.width + x) * 3 + channel] / 255 - mean[channel]) / std[channel];
          }
        }
      }
    }
  }
  return patches;
}
