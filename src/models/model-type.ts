import { z } from 'zod';
import { InputError } from '../errors';

/** The `model_type` in each family's config.json. */
const MODEL_TYPES = { idefics3: 'SmolVLM', qwen2_vl: 'Qwen2-VL', qwen3_vl: 'Qwen3-VL', chameleon: 'Chameleon' };
export type ModelType = keyof typeof MODEL_TYPES;

const schema = z.object({
  model_type: z.string(),
  quantization_config: z.unknown().optional(),
  swin_norm: z.unknown().optional(),
});

/** Refuses what cannot be run, from the content of config.json alone, so that no weights need be fetched to find out. */
export function modelTypeOf(config: unknown, name: string): ModelType {
  const { model_type: type = 'unnamed', quantization_config, swin_norm } = schema.safeParse(config).data ?? {};
  if (!Object.hasOwn(MODEL_TYPES, type)) {
    const supported = Object.entries(MODEL_TYPES).map(([known, family]) => `${family} (${known})`);
    throw new InputError(`${name} is a "${type}" model. Choose one of a supported type: ${supported.join(', ')}.`);
  }
  if (quantization_config)
    throw new InputError(`${name} is already quantised. Choose its original, in BF16, F16 or F32.`);
  if (swin_norm)
    throw new InputError(
      `${name} has the layers of Chameleon-30B (swin_norm), which are not supported. Choose a 7B model.`,
    );
  return type as ModelType;
}
