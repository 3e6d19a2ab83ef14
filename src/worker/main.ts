import { InputError, messageOf } from '../errors';
import type { ImageFile } from '../image/file';
import type { Picture } from '../image/picture';
import type { LoadedModel } from '../models/load';
import { checkGpu, gpuIsFaster } from '../onnx/probe';
import type { Bookmark } from '../reasoning/prefixes';
import { readAhead, reason } from '../reasoning/reason';
import { measure } from './measure';
import type { CallName, Calls, FromWorker, ToWorker } from './protocol';
import { Scenes } from './scenes';
import { loadChecked } from './self-check';
import { dieWithParent } from './watchdog';

const scenes = new Scenes();
const bookmark: Bookmark = {};
let model: LoadedModel | undefined;
let running = new AbortController();

const pictureOf = async (image: ImageFile): Promise<Picture> => (await scenes.open([image]))[0].picture;

async function requestFor({ question, options }: Calls['ask']['input']): Promise<Parameters<typeof reason>> {
  const { images, demonstration } = question;
  const opened = await scenes.open([...images, ...(demonstration?.images ?? [])]);
  const decoded = {
    ...question,
    images: opened.slice(0, images.length),
    demonstration: demonstration && { ...demonstration, images: opened.slice(images.length) },
  };
  return [loadedModel(), decoded, options, running.signal, bookmark];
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
  inspect: async ({ images }) =>
    (await scenes.open(images)).map(({ picture: { width, height, notice } }, index) => ({
      name: images[index].name,
      width,
      height,
      notice,
    })),
  preview: async ({ image, maxPixels }) => (await pictureOf(image)).preview(maxPixels),
  png: async ({ image, box, maxPixels }) => (await pictureOf(image)).png(box, maxPixels),
  probe: gpuIsFaster,
  async load(request, onProgress) {
    if (request.device === 'gpu') await checkGpu();
    const loaded = await loadChecked(request, onProgress, running.signal);
    model = loaded.model;
    return { isLoaded: !!model, warning: loaded.warning };
  },
  measure: async ({ image, ...plan }) => measure(loadedModel(), await pictureOf(image), plan, running.signal),
  async ask(input, update) {
    for await (const event of reason(...(await requestFor(input)))) update(event);
    return null;
  },
  readAhead: async (input) => readAhead(...(await requestFor(input))).then(() => null),
};

async function serve<Name extends CallName>(name: Name, input: Calls[Name]['input']): Promise<void> {
  const send = (message: FromWorker<Name>) => {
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
dieWithParent();
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group. The parent decides what it means.
process.on('SIGINT', () => undefined);
