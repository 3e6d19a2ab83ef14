import { z } from 'zod';
import type { Checkpoint } from '../../hub/checkpoint';
import type { DecoderConfig } from '../decoder-graph';

const size = z.int().positive();
const perChannel = z.array(z.number()).length(3);

// The defaults are transformers': a saved config leaves out what equals them.
const modelSchema = z.object({
  scale_factor: size.default(2),
  text_config: z.object({
    hidden_size: size.default(4096),
    num_hidden_layers: size.default(32),
    num_attention_heads: size.default(32),
    num_key_value_heads: size.nullish(),
    head_dim: size.nullish(),
    max_position_embeddings: size.default(2048),
    rms_norm_eps: z.number().default(1e-6),
    rope_theta: z.number().default(10_000),
    rope_parameters: z.object({ rope_theta: z.number() }).nullish(),
  }),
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
  // transformers 5 saves the image processor inside the processor's file.
  const pixels =
    checkpoint.hasFile('preprocessor_config.json') || !checkpoint.hasFile('processor_config.json')
      ? checkpoint.json('preprocessor_config.json', pixelsSchema)
      : checkpoint.json('processor_config.json', z.object({ image_processor: pixelsSchema })).image_processor;
  return {
    decoder: {
      hiddenSize: text.hidden_size,
      layers: text.num_hidden_layers,
      heads: text.num_attention_heads,
      kvHeads: text.num_key_value_heads ?? text.num_attention_heads,
      headSize: text.head_dim ?? text.hidden_size / text.num_attention_heads,
      normEpsilon: text.rms_norm_eps,
      ropeTheta: text.rope_parameters?.rope_theta ?? text.rope_theta,
      contextLength: text.max_position_embeddings,
    },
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
