import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Checkpoint } from '../hub/checkpoint';
import { cacheNames } from '../onnx/cache';
import { attentionOverDeviceCache, attentionOverHostCache } from '../onnx/cached-attention';
import { LONG_ATTENTION, longAttentionWorksOnGpu } from '../onnx/probe';
import { checkRuntime, type Device, openSession } from '../onnx/runtime';
import type { OnProgress } from '../progress';
import { budgetOf } from './catalogue';
import { Chat } from './chat';
import { convertOnce, type GraphPlan, WEIGHTS_FILE } from './convert';
import { Decoder } from './decoder';
import { buildDecoder } from './decoder-graph';
import { FAMILIES } from './families';
import { modelTypeOf } from './model-type';
import { formsFor, type Precision } from './precision';
import type { VisionModel } from './seam';
import type { ModelLocation } from './store';

/** Past this, onnxruntime's arena would ask for blocks of a size at which Electron kills the process. */
const LARGE_MODEL_BYTES = 1e9;

/** A run cannot be interrupted, so a long prompt goes in by pieces. */
const PREFILL_CHUNK = 128;

export interface LoadOptions {
  device: Device;
  precision?: Precision;
  onProgress?: OnProgress;
}

export interface LoadedModel extends VisionModel {
  /** A second decoder that reads no attention, by which the benchmark tells what reading it costs. */
  openBlindDecoder(): Promise<Decoder>;
}

/** Converts a model the first time. It stays loaded until the process ends: released sessions leak. */
export async function loadModel(location: ModelLocation, options: LoadOptions): Promise<LoadedModel> {
  const { device, precision = 'fast', onProgress = () => undefined } = options;
  // Sooner than after a conversion of minutes.
  checkRuntime();
  const checkpoint = new Checkpoint(location.checkpoint);
  const type = modelTypeOf(checkpoint.json('config.json', z.unknown()), location.name);
  const architecture = FAMILIES[type](checkpoint, budgetOf(type, location.source?.entry));
  const { decoder: config, textModule } = architecture;
  const chat = new Chat(checkpoint, architecture.chat);

  const forms = formsFor(precision, device);
  const avoidsFusedAttention = device === 'gpu' && !(await longAttentionWorksOnGpu());
  const chunkSize = avoidsFusedAttention ? LONG_ATTENTION - 1 : PREFILL_CHUNK;
  const attention = device === 'gpu' ? attentionOverDeviceCache : attentionOverHostCache;
  const head = checkpoint.hasTensor('lm_head.weight') ? 'lm_head' : `${textModule}.embed_tokens`;
  const decoderPlan = (name: string, readsAttention: boolean): GraphPlan => ({
    name,
    forms: forms.decoder,
    build: (root) => buildDecoder(root.at(textModule), root.at(head), config, { attention, readsAttention }),
  });
  const plans: GraphPlan[] = [
    {
      name: 'vision',
      forms: { ...forms.vision, avoidsFusedAttention },
      build: (root) => architecture.buildVision(root),
    },
    decoderPlan('decoder', true),
    decoderPlan('blind-decoder', false),
  ];
  const variant = `${device}-${precision}${avoidsFusedAttention ? '-unfused' : ''}`;
  const folder = convertOnce({ checkpoint, plans, variant, parent: location.converted, onProgress });

  onProgress({ phase: 'load' });
  const isLarge = statSync(join(folder, WEIGHTS_FILE)).size > LARGE_MODEL_BYTES;
  const open = (name: string, keptOnDevice?: string[]) =>
    openSession(join(folder, `${name}.onnx`), device, { keptOnDevice, isLarge });
  const embed = (id: number) => checkpoint.rows(`${textModule}.embed_tokens.weight`, id, 1);
  const openDecoder = async (name: string) =>
    new Decoder(await open(name, [...cacheNames(config), 'logits']), device, config, embed, chunkSize);
  const decoder = await openDecoder('decoder');
  const { see, frame } = architecture.openEyes(await open('vision'), embed);
  return {
    contextLength: config.contextLength,
    see,
    frame,
    prompt: (turns) => chat.prompt(turns),
    encode: (content) => chat.encode(content),
    decode: (ids) => chat.decode(ids),
    endsTurn: (id) => chat.endsTurn(id),
    start: (stop) => decoder.start(stop),
    openBlindDecoder: () => openDecoder('blind-decoder'),
  };
}
