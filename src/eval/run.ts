import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { messageOf } from '../errors';
import { Checkpoint } from '../hub/checkpoint';
import { type ImageFile, readImageFile } from '../image/file';
import { locateModel } from '../models/store';
import type { MethodName } from '../reasoning/options';
import type { Demonstration } from '../reasoning/question';
import type { Settings } from '../settings';
import { writeWhole } from '../stored-file';
import type { Engine, Listener } from '../worker/engine';
import type { Item } from './item';
import { wantsBriefAnswer } from './metrics';
import type { Attempt, RunFolder, RunIdentity } from './run-folder';

const PREVIEW_PIXELS = 1e6;

export interface Plan {
  /** Each with its place in the question file. */
  items: [index: number, item: Item][];
  methods: MethodName[];
  settings: Settings;
  demonstration?: Demonstration<ImageFile>;
}

export interface RunListener extends Listener {
  onAttempt: (progress: { done: number; total: number; msLeft?: number; failure?: Attempt }) => void;
}

export const hashOf = (content: string | Uint8Array): string =>
  createHash('sha256').update(content).digest('hex').slice(0, 16);

/** The same on any machine, wherever the files lie. */
export function identify(
  path: string,
  items: Item[],
  { settings, demonstration }: Pick<Plan, 'settings' | 'demonstration'>,
): RunIdentity {
  const stem = basename(path, extname(path));
  const name = ['questions', 'problems', 'test'].includes(stem) ? basename(dirname(resolve(path))) : stem;
  const hash = hashOf(JSON.stringify(items.map((item) => ({ ...item, image: basename(item.image) }))));
  const location = locateModel(settings.model);
  const model = location.source
    ? location.name
    : `${location.name}@${new Checkpoint(location.checkpoint).fingerprint.slice(0, 8)}`;
  const demo =
    demonstration &&
    hashOf(JSON.stringify({ ...demonstration, images: demonstration.images.map(({ bytes }) => hashOf(bytes)) }));
  return { questions: { name, hash }, settings: { ...settings, method: undefined, model, demo } };
}

/** Runs what the folder lacks, an item at a time so that methods share its image's encoding. Failures are tried again. */
export async function evaluate(
  plan: Plan,
  folder: RunFolder,
  engine: Engine,
  listener: RunListener,
): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  const pending: Attempt[] = [];
  for (const [index, item] of plan.items) {
    const imageHash = await readImageFile(item.image).then(
      ({ bytes }) => hashOf(bytes),
      () => undefined,
    );
    for (const method of plan.methods) {
      const stored = folder.read(method, index);
      if (stored?.trace && stored.imageHash === imageHash) attempts.push(stored);
      else pending.push({ index, method, item, imageHash });
    }
  }
  if (pending.length === 0) return attempts;

  for (const warning of (await engine.prepare(plan.settings, listener)).warnings) listener.onDevice?.(warning);
  const [total, started] = [attempts.length + pending.length, performance.now()];
  listener.onAttempt({ done: attempts.length, total });
  for (const [count, wanted] of pending.entries()) {
    const attempt = await attemptItem(wanted, plan, folder, engine, listener.stop);
    listener.stop.throwIfAborted();
    folder.write(attempt);
    attempts.push(attempt);
    const msLeft = ((performance.now() - started) / (count + 1)) * (total - attempts.length);
    listener.onAttempt({ done: attempts.length, total, msLeft, failure: attempt.trace ? undefined : attempt });
  }
  return attempts;
}

async function attemptItem(
  wanted: Attempt,
  { settings, demonstration }: Plan,
  folder: RunFolder,
  engine: Engine,
  stop: AbortSignal,
): Promise<Attempt> {
  const { item, method } = wanted;
  try {
    const image = { ...(await readImageFile(item.image)), name: basename(item.image) };
    const imageHash = hashOf(image.bytes);
    if (!existsSync(folder.previewPath(imageHash))) {
      const url = await engine.preview(image, PREVIEW_PIXELS);
      writeWhole(folder.previewPath(imageHash), Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
    }
    const question = {
      text: item.question,
      images: [image],
      choices: item.choices,
      brief: wantsBriefAnswer(item),
      demonstration,
    };
    return { ...wanted, imageHash, trace: await engine.ask(question, { ...settings, method }, { stop }) };
  } catch (error) {
    return { ...wanted, error: messageOf(error) };
  }
}
