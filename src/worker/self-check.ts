import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../errors';
import { Checkpoint } from '../hub/checkpoint';
import { decodeImage } from '../image/decode';
import { readImageFile } from '../image/file';
import { editionOf, removeConversion } from '../models/convert';
import { type LoadedModel, loadModel } from '../models/load';
import type { VisionModel } from '../models/seam';
import { OverflowError } from '../onnx/cache';
import type { OnProgress } from '../progress';
import { reason } from '../reasoning/reason';
import { Scene } from '../reasoning/scene';
import { DEFAULT_SETTINGS } from '../settings';
import { readStored, writeWhole } from '../stored-file';
import type { LoadRequest } from './protocol';

const QUESTION = 'What number is written in the image?';
const ANSWER = '4827';
const FALLBACKS = ['fast', 'safe'] as const;

const outcome = z.enum(['right', 'wrong', 'broken']);
const outcomesSchema = z.partialRecord(z.enum(FALLBACKS), outcome);
type Outcomes = z.infer<typeof outcomesSchema>;

/** If every precision answers wrongly, precision is not the cause: a fine-tune may have unlearnt the task. */
const preferred = (outcomes: Outcomes) =>
  FALLBACKS.find((name) => (outcomes[name] ?? 'right') === 'right') ??
  FALLBACKS.find((name) => outcomes[name] === 'wrong');

/**
 * Loads a model in the fastest precision that reads a number off a picture. Each precision is tried once, and the
 * outcome is stored. Gives no model if another precision is to be tried, which takes a fresh process.
 */
export async function loadChecked(
  { location, device, precision: demanded, checkImage }: LoadRequest,
  onProgress: OnProgress,
  stop: AbortSignal,
): Promise<{ model?: LoadedModel; warning?: string }> {
  if (demanded) return { model: await loadModel(location, { device, precision: demanded, onProgress }) };
  const checkpoint = new Checkpoint(location.checkpoint);
  const path = join(location.converted, `${device}-check-${editionOf(checkpoint)}.json`);
  const stored = () => readStored(path, outcomesSchema) ?? {};
  const outcomes = stored();
  const precision = preferred(outcomes) ?? 'fast';
  const isNew = !outcomes[precision];
  let model: LoadedModel | undefined;
  let problem = '';
  try {
    model = await loadModel(location, { device, precision, onProgress });
    if (isNew) onProgress({ phase: 'check' });
    if (isNew) outcomes[precision] = (await readsTheNumber(model, checkImage, stop)) ? 'right' : 'wrong';
  } catch (error) {
    // Another process has judged this precision meanwhile, and may have removed its graphs.
    if (isNew && stored()[precision]) return {};
    // An adapter without fp16 shows it by failing.
    const mayBePrecision = error instanceof OverflowError || (device === 'gpu' && !(error instanceof InputError));
    if (!isNew || !mayBePrecision) throw error;
    [outcomes[precision], problem] = ['broken', messageOf(error)];
  }
  stop.throwIfAborted();
  Object.assign(outcomes, stored());
  const choice = preferred(outcomes);
  if (!choice) {
    rmSync(path, { force: true });
    throw new Error(`It does not work on this ${device.toUpperCase()}. ${problem}`);
  }
  if (isNew) writeWhole(path, JSON.stringify(outcomes));
  if (isNew && outcomes[choice]) {
    for (const other of FALLBACKS.filter((name) => name !== choice && outcomes[name]))
      removeConversion(checkpoint, location.converted, `${device}-${other}`);
  }
  if (choice !== precision) return {};
  const warning = `${location.name} does not work properly here: it could not read a plain number in any precision. Do not trust its answers.`;
  return outcomes[choice] === 'wrong' ? { model, warning } : { model };
}

async function readsTheNumber(model: VisionModel, path: string, stop: AbortSignal): Promise<boolean> {
  const question = { text: QUESTION, images: [new Scene(await decodeImage(await readImageFile(path)))] };
  let answer = '';
  for await (const event of reason(model, question, { ...DEFAULT_SETTINGS, method: 'direct', maxTokens: 24 }, stop)) {
    if (event.type === 'answer') answer += event.text;
    if (answer.replace(/\D/g, '').includes(ANSWER)) return true;
  }
  return false;
}
