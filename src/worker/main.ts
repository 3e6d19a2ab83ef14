import { createHash } from 'node:crypto';
import { InputError, messageOf } from '../errors';
import { decodeImage } from '../image/decode';
import type { ImageFile } from '../image/file';
import type { LoadedModel } from '../models/load';
import { checkGpu, gpuIsFaster } from '../onnx/probe';
import type { Bookmark } from '../reasoning/prefixes';
import { reason } from '../reasoning/reason';
import { Scene } from '../reasoning/scene';
import { measure } from './measure';
import type { CallName, Calls, FromWorker, ToWorker } from './protocol';
import { loadChecked } from './self-check';

const REMEMBERED_PIXELS = 24e6;

/** By content, since a file may change under its name. The most recently used is last. */
const scenes = new Map<string, Scene>();
const bookmark: Bookmark = {};
const parent = process.ppid;
let model: LoadedModel | undefined;
let running = new AbortController();

async function sceneOf(image: ImageFile): Promise<Scene> {
  const key = createHash('sha256').update(image.bytes).digest('hex');
  const scene = scenes.get(key) ?? new Scene(await decodeImage(image));
  scenes.delete(key);
  let pixels = scene.picture.width * scene.picture.height;
  for (const [otherKey, { picture }] of [...scenes].reverse()) {
    // A small picture's encodings weigh as much as a large one's.
    pixels += Math.max(picture.width * picture.height, REMEMBERED_PIXELS / 8);
    if (pixels > REMEMBERED_PIXELS) scenes.delete(otherKey);
  }
  scenes.set(key, scene);
  return scene;
}

async function withScenes<T extends { images: ImageFile[] }>(
  owner: T,
): Promise<Omit<T, 'images'> & { images: Scene[] }> {
  const images: Scene[] = [];
  for (const image of owner.images) images.push(await sceneOf(image));
  return { ...owner, images };
}

function loadedModel(): LoadedModel {
  if (!model) throw new Error('No model is loaded.');
  return model;
}

type Handlers = {
  [Name in CallName]: (
    input: Calls[Name]['input'],
    update: (update: Calls[Name]['update']) => void,
  ) => Promise<Calls[Name]['result']> | Calls[Name]['result'];
};

const handlers: Handlers = {
  async inspect({ image }) {
    const { width, height } = (await sceneOf(image)).picture;
    return { name: image.name, width, height };
  },
  preview: async ({ image, maxPixels }) => (await sceneOf(image)).picture.preview(maxPixels),
  png: async ({ image }) => (await sceneOf(image)).picture.png(),
  probe: gpuIsFaster,
  async load(request, onProgress) {
    if (request.device === 'gpu') await checkGpu();
    const loaded = await loadChecked(request, onProgress, running.signal);
    model = loaded.model;
    return { isLoaded: !!model, warning: loaded.warning };
  },
  measure: async ({ image, ...plan }) => measure(loadedModel(), (await sceneOf(image)).picture, plan, running.signal),
  async ask({ question, options }, update) {
    const demonstration = question.demonstration && (await withScenes(question.demonstration));
    const decoded = { ...(await withScenes(question)), demonstration };
    for await (const event of reason(loadedModel(), decoded, options, running.signal, bookmark)) update(event);
    return null;
  },
};

async function serve<Name extends CallName>(name: Name, input: Calls[Name]['input']): Promise<void> {
  const send = (message: FromWorker<Name>) => {
    // A conversion holds the thread for minutes, in which no event could tell that the parent is gone.
    if (process.ppid !== parent) process.exit();
    process.send?.(message, undefined, {}, (error) => error && process.exit());
  };
  running = new AbortController();
  try {
    send({ type: 'result', result: await handlers[name](input, (update) => send({ type: 'update', update })) });
  } catch (error) {
    send({ type: 'failure', message: messageOf(error), isInputError: error instanceof InputError });
  }
}

process.on('message', (message: ToWorker) => {
  if (message.type === 'stop') running.abort();
  else void serve(message.name, message.input);
});
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group. The parent decides what it means.
process.on('SIGINT', () => undefined);
