import type { Size } from './box';

export interface Pixels extends Size {
  rgba: Uint8Array;
  isPremultiplied?: boolean;
  /** Says what of the file is left out. */
  notice?: string;
}

/** Sums of the three channels. */
const [LIGHT, DARK] = [3 * 200, 3 * 56];
/** Antialiasing makes an edge this many pixels wide. */
const EDGE = 2;

/** RGB bytes, with transparency filled in. */
export function flatten(pixels: Pixels): Uint8Array {
  const { rgba, isPremultiplied } = pixels;
  const background = backgroundFor(pixels);
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    const alpha = rgba[from + 3] / 255;
    const [share, behind] = [isPremultiplied ? 1 : alpha, background * (1 - alpha) + 0.5];
    for (let channel = 0; channel < 3; channel++) rgb[to++] = rgba[from + channel] * share + behind;
  }
  return rgb;
}

/** White, unless light content would vanish on it. Then black, or grey if dark content would vanish on that. */
function backgroundFor({ rgba, isPremultiplied }: Pixels): number {
  let [coverage, lightCoverage, edges, lightEdges, darkEdges] = [0, 0, 0, 0, 0];
  for (let at = 0; at < rgba.length; at += 4) {
    const alpha = rgba[at + 3];
    if (alpha === 0) continue;
    const brightness = (rgba[at] + rgba[at + 1] + rgba[at + 2]) * (isPremultiplied ? 255 / alpha : 1);
    coverage += alpha;
    if (brightness >= LIGHT) lightCoverage += alpha;
    if (alpha < 128 || at < 4 * EDGE || rgba[at + 3 - 4 * EDGE] > 16) continue;
    edges++;
    if (brightness >= LIGHT) lightEdges++;
    else if (brightness <= DARK) darkEdges++;
  }
  if (lightCoverage > 0.99 * coverage) return 0;
  if (lightEdges <= edges / 4) return 255;
  return darkEdges > edges / 20 ? 128 : 0;
}
