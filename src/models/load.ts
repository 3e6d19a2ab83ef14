import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../errors';
import { Checkpoint } from '../hub/checkpoint';
import type { Device } from '../onnx/runtime';
import type { OnProgress } from '../progress';
import { convertOnce } from './convert';
import type { Family, Precision } from './family';
import { idefics3 } from './idefics3';
import type { VisionModel } from './seam';
import type { ModelLocation } from './store';

/** By the `model_type` in a checkpoint's config.json. */
const FAMILIES = new Map<string, Family>([['idefics3', idefics3]]);

export interface LoadOptions {
  device: Device;
  precision?: Precision;
  onProgress?: OnProgress;
}

/** Converts a model unless that was done before. */
export function prepareModel(location: ModelLocation, onProgress: OnProgress, precision: Precision = 'fast') {
  const checkpoint = new Checkpoint(location.checkpoint);
  const family = familyOf(checkpoint);
  const plans = family.graphs(checkpoint);
  return {
    checkpoint,
    family,
    graphs: convertOnce({ checkpoint, plans, precision, parent: location.converted, onProgress }),
  };
}

/** The model stays loaded until the process ends: onnxruntime's sessions leak when they are released. */
export async function loadModel(location: ModelLocation, options: LoadOptions): Promise<VisionModel> {
  const { device, precision, onProgress = () => undefined } = options;
  const { checkpoint, family, graphs } = prepareModel(location, onProgress, precision);
  onProgress({ phase: 'load' });
  return await family.open(checkpoint, (name) => join(graphs, `${name}.onnx`), device);
}

function familyOf(checkpoint: Checkpoint): Family {
  const { model_type: type } = checkpoint.json('config.json', z.object({ model_type: z.string() }));
  const family = FAMILIES.get(type);
  if (family) return family;
  const supported = [...FAMILIES.keys()].join(', ');
  throw new InputError(`${checkpoint.folder} holds a "${type}" model. Choose one of a supported type: ${supported}.`);
}
