import type { Size } from './box';

/** Bicubic, as Pillow does it. libvips shrinks as Pillow does, but enlarges half a pixel off. */
export function enlarged(rgb: Uint8Array, from: Size, to: Size): Uint8Array {
  const wider = stretched(rgb, from.width, to.width, 3);
  return stretched(wider, from.height, to.height, 3 * to.width);
}

function weightAt(distance: number): number {
  const x = Math.abs(distance);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2;
}

/** Along one axis, whose neighbours lie `stride` values apart. */
function stretched(source: Uint8Array, length: number, newLength: number, stride: number): Uint8Array {
  if (length === newLength) return source;
  const lines = source.length / (length * stride);
  const target = new Uint8ClampedArray(lines * newLength * stride);
  for (let place = 0; place < newLength; place++) {
    const centre = ((place + 0.5) * length) / newLength - 0.5;
    const taps = [-1, 0, 1, 2].map((step) => Math.floor(centre) + step).filter((tap) => tap >= 0 && tap < length);
    const weights = taps.map((tap) => weightAt(tap - centre));
    const total = weights.reduce((sum, weight) => sum + weight);
    for (let line = 0; line < lines; line++) {
      for (let offset = 0; offset < stride; offset++) {
        let sum = 0;
        for (let i = 0; i < taps.length; i++) sum += weights[i] * source[(line * length + taps[i]) * stride + offset];
        target[(line * newLength + place) * stride + offset] = sum / total;
      }
    }
  }
  return new Uint8Array(target.buffer);
}
