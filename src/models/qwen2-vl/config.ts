import { z } from 'zod';
import type { Checkpoint } from '../../hub/checkpoint';
import type { ChatStyle } from '../chat';
import { perChannel, readImageProcessor, size, type TextConfig } from '../config';

export const CHAT: ChatStyle = {
  imagePlaceholder: '<|vision_start|><|image_pad|><|vision_end|>',
  otherEndings: ['<|endoftext|>'],
};

/** How a picture is cut up for the tower. */
export interface PixelConfig {
  patchSize: number;
  /** This many patches along each side merge into one visual token. */
  merge: number;
  /** The tower reads video, so a still picture is repeated this many times. */
  frames: number;
  mean: number[];
  std: number[];
  minPixels: number;
  maxPixels: number;
}

const pixelsSchema = z.object({
  patch_size: size.default(14),
  merge_size: size.default(2),
  temporal_patch_size: size.default(2),
  image_mean: perChannel,
  image_std: perChannel,
  min_pixels: size.nullish(),
  max_pixels: size.nullish(),
  // Whatever the names say, these count pixels.
  size: z.object({ shortest_edge: size.optional(), longest_edge: size.optional() }).nullish(),
});

export function readPixelConfig(checkpoint: Checkpoint): PixelConfig {
  const pixels = readImageProcessor(checkpoint, pixelsSchema);
  return {
    patchSize: pixels.patch_size,
    merge: pixels.merge_size,
    frames: pixels.temporal_patch_size,
    mean: pixels.image_mean,
    std: pixels.image_std,
    minPixels: pixels.min_pixels ?? pixels.size?.shortest_edge ?? 56 ** 2,
    maxPixels: pixels.max_pixels ?? pixels.size?.longest_edge ?? 1280 * 28 ** 2,
  };
}

/** How many pairs of a head's channels turn with a token's order, its row and its column. */
export const ropeSectionsOf = (text: TextConfig): number[] | undefined =>
  text.rope_parameters?.mrope_section ?? text.rope_scaling?.mrope_section ?? undefined;

/** transformers has saved these checkpoints under two sets of names. */
export function modulesOf(checkpoint: Checkpoint): { text: string; vision: string } {
  return {
    text: checkpoint.hasTensor('model.norm.weight') ? 'model' : 'model.language_model',
    vision: checkpoint.hasTensor('visual.patch_embed.proj.weight') ? 'visual' : 'model.visual',
  };
}
