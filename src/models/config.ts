import { z } from 'zod';
import type { Checkpoint } from '../hub/checkpoint';
import type { DecoderConfig } from './decoder-graph';

/** The cache is in fp32, and at this length it already takes 4.8 GB for Qwen3-VL-8B. */
const LONGEST_CONTEXT = 16_384;

export const size = z.int().positive();
export const perChannel = z.array(z.number()).length(3);

const rope = z.object({ rope_theta: z.number().nullish(), mrope_section: z.array(size).length(3).nullish() });

/** What every Llama-style decoder's config has. A saved config may leave out what equals transformers' defaults. */
export const textSchema = (defaults: { context: number; epsilon: number; theta: number }) =>
  z.object({
    hidden_size: size.default(4096),
    num_hidden_layers: size.default(32),
    num_attention_heads: size.default(32),
    num_key_value_heads: size.nullish(),
    head_dim: size.nullish(),
    max_position_embeddings: size.default(defaults.context),
    rms_norm_eps: z.number().default(defaults.epsilon),
    rope_theta: z.number().default(defaults.theta),
    // transformers 5 renamed the second to the first, and moved rope_theta into it.
    rope_parameters: rope.nullish(),
    rope_scaling: rope.nullish(),
  });

export type TextConfig = z.infer<ReturnType<typeof textSchema>>;

export function decoderConfigOf(text: TextConfig): DecoderConfig {
  return {
    hiddenSize: text.hidden_size,
    layers: text.num_hidden_layers,
    heads: text.num_attention_heads,
    kvHeads: text.num_key_value_heads ?? text.num_attention_heads,
    headSize: text.head_dim ?? text.hidden_size / text.num_attention_heads,
    normEpsilon: text.rms_norm_eps,
    ropeTheta: text.rope_parameters?.rope_theta ?? text.rope_theta,
    contextLength: Math.min(text.max_position_embeddings, LONGEST_CONTEXT),
  };
}

/** transformers 5 saves the image processor inside the processor's file. */
export function readImageProcessor<T>(checkpoint: Checkpoint, schema: z.ZodType<T>): T {
  return checkpoint.hasFile('preprocessor_config.json') || !checkpoint.hasFile('processor_config.json')
    ? checkpoint.json('preprocessor_config.json', schema)
    : checkpoint.json('processor_config.json', z.object({ image_processor: schema })).image_processor;
}
