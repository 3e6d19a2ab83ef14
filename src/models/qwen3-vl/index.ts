import { z } from 'zod';
import { decoderConfigOf, size, textSchema } from '../config';
import type { DecoderConfig } from '../decoder-graph';
import type { Family } from '../family';
import { rmsNorm } from '../norms';
import { CHAT, modulesOf, readPixelConfig, ropeSectionsOf } from '../qwen2-vl/config';
import { Tower } from '../qwen2-vl/tower';
import { positionInputs } from './positions';
import { buildVision } from './vision-graph';

const schema = z.object({
  text_config: textSchema({ context: 128_000, epsilon: 1e-6, theta: 5e5 }).extend({ head_dim: size.default(128) }),
  vision_config: z.object({
    depth: size.default(27),
    hidden_size: size.default(1152),
    num_heads: size.default(16),
    num_position_embeddings: size.default(2304),
    deepstack_visual_indexes: z.array(z.int()).default([8, 16, 24]),
  }),
});

/** Order, row and column take turns, so that each has both slow and fast pairs. What is left over goes to the order. */
function interleavedAxes(sections: number[], pairs: number): number[] {
  return Array.from({ length: pairs }, (_, pair) => (pair < 3 * sections[pair % 3] ? pair % 3 : 0));
}

/** Qwen2-VL's tower with learnt positions, whose middle layers also feed the decoder's first ones (DeepStack). */
export const qwen3Vl: Family = (checkpoint, budget) => {
  const { text_config: text, vision_config: tower } = checkpoint.json('config.json', schema);
  const vision = {
    ...readPixelConfig(checkpoint),
    ...budget,
    layers: tower.depth,
    heads: tower.num_heads,
    headSize: tower.hidden_size / tower.num_heads,
    deepBlocks: tower.deepstack_visual_indexes,
    moreInputs: positionInputs(Math.floor(Math.sqrt(tower.num_position_embeddings))),
  };
  const decoder: DecoderConfig = {
    ...decoderConfigOf(text),
    ropeAxes: interleavedAxes(ropeSectionsOf(text) ?? [24, 20, 20], text.head_dim / 2),
    normaliseHeads: (heads, norm) => rmsNorm(heads, norm, text.rms_norm_eps),
    deepLayers: vision.deepBlocks.length,
  };
  const modules = modulesOf(checkpoint);
  return {
    decoder,
    textModule: modules.text,
    chat: CHAT,
    buildVision: (root) => buildVision(root.at(modules.vision), vision),
    openEyes: (session) => new Tower(session, vision),
  };
};
