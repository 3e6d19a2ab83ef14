import { z } from 'zod';
import type { Checkpoint } from '../../hub/checkpoint';
import { decoderConfigOf, perChannel, readImageProcessor, size, textSchema } from '../config';
import type { DecoderConfig } from '../decoder-graph';

// The defaults are transformers': a saved config leaves out what equals them.
const modelSchema = z.object({
  scale_factor: size.default(2),
  text_config: textSchema({ context: 2048, epsilon: 1e-6, theta: 10_000 }),
  vision_config: z.object({
    hidden_size: size.default(1152),
    num_hidden_layers: size.default(12),
    num_attention_heads: size.default(16),
    image_size: size.default(224),
    patch_size: size.default(32),
    layer_norm_eps: z.number().default(1e-6),
  }),
});

const pixelsSchema = z.object({
  image_mean: perChannel,
  image_std: perChannel,
  size: z.object({ longest_edge: size }),
});

export interface VisionConfig {
  hiddenSize: number;
  layers: number;
  heads: number;
  normEpsilon: number;
  /** In pixels. The tower reads square tiles of this size. */
  tileSize: number;
  patchSize: number;
  /** This many patches along each side merge into one visual token. */
  merge: number;
  mean: number[];
  std: number[];
  /** The long edge, in pixels, to which the publisher scales an image before cutting it into tiles. */
  tiledSize: number;
}

export function readConfig(checkpoint: Checkpoint): { decoder: DecoderConfig; vision: VisionConfig } {
  const { text_config: text, vision_config: vision, scale_factor: merge } = checkpoint.json('config.json', modelSchema);
  const pixels = readImageProcessor(checkpoint, pixelsSchema);
  return {
    decoder: decoderConfigOf(text),
    vision: {
      hiddenSize: vision.hidden_size,
      layers: vision.num_hidden_layers,
      heads: vision.num_attention_heads,
      normEpsilon: vision.layer_norm_eps,
      tileSize: vision.image_size,
      patchSize: vision.patch_size,
      merge,
      mean: pixels.image_mean,
      std: pixels.image_std,
      tiledSize: pixels.size.longest_edge,
    },
  };
}
