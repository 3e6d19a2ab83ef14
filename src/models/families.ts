import { chameleon } from './chameleon';
import type { Family } from './family';
import { idefics3 } from './idefics3';
import type { ModelType } from './model-type';
import { qwen2Vl } from './qwen2-vl';
import { qwen3Vl } from './qwen3-vl';

export const FAMILIES: Record<ModelType, Family> = { idefics3, qwen2_vl: qwen2Vl, qwen3_vl: qwen3Vl, chameleon };
