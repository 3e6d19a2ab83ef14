import { z } from 'zod';
import type { Value } from '../../onnx/graph';
import type { ChatStyle } from '../chat';
import { decoderConfigOf, perChannel, readImageProcessor, size, textSchema } from '../config';
import type { Family } from '../family';
import type { Scope } from '../scope';
import { IMAGE_END, IMAGE_START, ImageTokeniser } from './tokeniser';
import { buildVision } from './vision-graph';

const END_OF_TURN = '<reserved08706>';

const schema = textSchema({ context: 4096, epsilon: 1e-5, theta: 10_000 }).extend({
  vocabulary_map: z.record(z.string(), z.int()),
});

const pixelsSchema = z.object({
  crop_size: z.object({ height: size }).default({ height: 512 }),
  rescale_factor: z.number().default(0.0078),
  image_mean: perChannel.default([1, 1, 1]),
  image_std: perChannel.default([1, 1, 1]),
});

/** The checkpoint has no chat template. Its processor starts with `<s>` and ends a prompt with this mark. */
const TEMPLATE = `<s>{% for message in messages %}{% for part in message.content %}{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}${END_OF_TURN}{% endfor %}`;

/** A layer norm of each head, with weights that may differ from head to head. */
function normaliseHeads(heads: Value, norm: Scope): Value {
  const [, headSize] = norm.shape('weight');
  const ones = norm.shared(`ones-${headSize}`, [headSize], () => new Float32Array(headSize).fill(1));
  return heads
    .op('LayerNormalization', [ones], { epsilon: { float: 1e-5 } })
    .mul(norm.weight('weight'))
    .add(norm.weight('bias'));
}

/** An image is words of the vocabulary here. The word for code 123 is spelt IMGIMGBCDZ. */
function idsByCode(vocabulary: Record<string, number>): number[] {
  const ids: number[] = [];
  for (const [name, id] of Object.entries(vocabulary)) {
    const letters = /^IMGIMG([A-J]+)Z$/.exec(name)?.[1];
    if (letters) ids[Number(letters.replace(/./g, (letter) => String(letter.charCodeAt(0) - 65)))] = id;
  }
  return ids;
}

export const chameleon: Family = (checkpoint, { patchCount }) => {
  const config = checkpoint.json('config.json', schema);
  const pixels = readImageProcessor(checkpoint, pixelsSchema);
  const imageIds = idsByCode(config.vocabulary_map);
  const isMarkup = (name: string) =>
    /^IMGIMG[A-J]+Z$/.test(name) || ['<s>', '<image>', IMAGE_START, IMAGE_END, END_OF_TURN].includes(name);
  const chat: ChatStyle = {
    imagePlaceholder: '<image>',
    template: TEMPLATE,
    otherEndings: [END_OF_TURN],
    moreSpecialTokens: Object.entries(config.vocabulary_map).filter(([name]) => isMarkup(name)),
  };
  const { crop_size, rescale_factor: rescale, image_mean: mean, image_std: std } = pixels;
  const side = crop_size.height;
  return {
    decoder: { ...decoderConfigOf(config), normaliseHeads, bannedIds: Object.values(imageIds) },
    textModule: 'model',
    chat,
    buildVision: (root) => buildVision(root.at('model.vqmodel'), side),
    openEyes: (session, embed) =>
      new ImageTokeniser(session, { side, rescale, mean, std, patchCount }, (code) => embed(imageIds[code])),
  };
};
