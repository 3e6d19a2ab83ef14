import { InputError } from '../errors';
import type { Family } from './family';
import { idefics3 } from './idefics3';

/** By the `model_type` in a checkpoint's config.json. */
const FAMILIES = new Map<string, Family>([['idefics3', idefics3]]);

export function familyOf(modelType: string, modelName: string): Family {
  const family = FAMILIES.get(modelType);
  if (family) return family;
  const supported = [...FAMILIES.keys()].join(', ');
  throw new InputError(`${modelName} is a "${modelType}" model. Choose one of a supported type: ${supported}.`);
}
