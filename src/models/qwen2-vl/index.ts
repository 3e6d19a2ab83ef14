import { z } from 'zod';
import { decoderConfigOf, size, textSchema } from '../config';
import type { Family } from '../family';
import { CHAT, modulesOf, readPixelConfig, ropeSectionsOf } from './config';
import { Tower } from './tower';
import { buildVision } from './vision-graph';

const text = textSchema({ context: 32_768, epsilon: 1e-5, theta: 1e6 });

/** The published config is flat. One that transformers has saved since nests the decoder's part. */
const schema = text.extend({
  text_config: text.nullish(),
  vision_config: z.object({ depth: size.default(32), embed_dim: size.default(1280), num_heads: size.default(16) }),
});

export const qwen2Vl: Family = (checkpoint, budget) => {
  const config = checkpoint.json('config.json', schema);
  const { depth: layers, embed_dim: width, num_heads: heads } = config.vision_config;
  const vision = { ...readPixelConfig(checkpoint), ...budget, layers, heads, headSize: width / heads };
  const textConfig = config.text_config ?? config;
  const sections = ropeSectionsOf(textConfig) ?? [16, 24, 24];
  const ropeAxes = sections.flatMap((pairs, axis) => new Array<number>(pairs).fill(axis));
  const modules = modulesOf(checkpoint);
  return {
    decoder: { ...decoderConfigOf(textConfig), ropeAxes },
    textModule: modules.text,
    chat: CHAT,
    buildVision: (root) => buildVision(root.at(modules.vision), vision),
    openEyes: (session) => new Tower(session, vision),
  };
};
