import { InputError } from '../errors';
import { download } from '../hub/download';
import type { ImageFile } from '../image/file';
import type { CatalogueEntry } from '../models/catalogue';
import { locateModel, type ModelLocation, pendingDownload } from '../models/store';
import type { Question } from '../reasoning/question';
import type { Settings } from '../settings';
import { applyEvent, startTrace, type Trace, type TraceEvent } from '../trace';
import { type Loaded, Loader, type LoadListener } from './loader';
import type { ImageInfo, Speeds } from './protocol';

const MAX_QUESTION_CHARACTERS = 20_000;
const MAX_IMAGES = 16;

export interface Listener extends LoadListener {
  /** Resolves when the download may start. */
  beforeDownload?: (entry: CatalogueEntry) => Promise<void>;
  /** Called without an event when the model is ready and the trace is still empty. */
  onTrace?: (trace: Trace, event?: TraceEvent) => void;
}

/** Answers questions in a child process, which it starts, loads and replaces as needed. It loads no native module. */
export class Engine implements Disposable {
  private readonly loader: Loader;

  constructor(workerScript: string) {
    this.loader = new Loader(workerScript);
  }

  get loaded(): Loaded | undefined {
    return this.loader.loaded;
  }

  inspect(image: ImageFile, stop?: AbortSignal): Promise<ImageInfo> {
    return this.loader.child.call('inspect', { image }, stop);
  }

  preview(image: ImageFile, maxPixels?: number): Promise<string> {
    return this.loader.child.call('preview', { image, maxPixels });
  }

  png(image: ImageFile): Promise<Uint8Array> {
    return this.loader.child.call('png', { image });
  }

  /** Of the model that is loaded. */
  measure(image: ImageFile, plan: { runs: number; long: boolean }, stop: AbortSignal): Promise<Speeds> {
    return this.loader.child.call('measure', { image, ...plan }, stop);
  }

  /** Downloads, converts and loads a model, as far as that is still to do. */
  async prepare(settings: Settings, listener: Listener): Promise<Loaded> {
    const location = locateModel(settings.model);
    await this.fetch(location, listener);
    return this.loader.load(location, settings, listener);
  }

  /** Stopped while the model is answering, it gives the trace so far. Stopped sooner, it rejects. */
  async ask(question: Question<ImageFile>, settings: Settings, listener: Listener): Promise<Trace> {
    const { stop, onTrace } = listener;
    checkQuestion(question);
    const location = locateModel(settings.model);
    const infos: ImageInfo[] = [];
    for (const image of question.images) infos.push(await this.inspect(image, stop));
    await this.fetch(location, listener);

    const loadStarted = performance.now();
    const { device, warnings } = await this.loader.load(location, settings, listener);
    const started = performance.now();
    const { method, detail } = settings;
    const header = { question: question.text, method, model: location.name, device, detail, images: infos };
    let trace = startTrace(header, Math.round(started - loadStarted));
    let firstTokenMs: number | undefined;
    const elapsed = () => Math.round(performance.now() - started);
    const apply = (event: TraceEvent) => {
      if (event.type === 'text' || event.type === 'answer') firstTokenMs ??= elapsed();
      trace = applyEvent(trace, event);
      onTrace?.(trace, event);
    };
    onTrace?.(trace);
    for (const text of warnings) apply({ type: 'notice', text });
    try {
      await this.loader.child.call('ask', { question, options: settings }, stop, apply);
    } catch (error) {
      if (!stop.aborted) {
        if (device !== 'gpu' || settings.device !== 'auto' || error instanceof InputError) throw error;
        this.loader.giveUpGpu(error);
        return this.ask(question, settings, listener);
      }
      const timings = { firstTokenMs: firstTokenMs ?? elapsed(), totalMs: elapsed(), reusedMs: 0 };
      if (!trace.finish) apply({ type: 'finish', finish: 'stopped', timings });
    }
    return trace;
  }

  /** Ending the child is what unloads a model. The engine can be used again afterwards. */
  [Symbol.dispose](): void {
    this.loader.unload();
  }

  private async fetch(location: ModelLocation, { beforeDownload, onProgress, stop }: Listener): Promise<void> {
    const entry = pendingDownload(location);
    if (!entry) return;
    await beforeDownload?.(entry);
    await download(entry, location.checkpoint, (progress) => onProgress?.(progress), stop);
  }
}

function checkQuestion({ text: question, images }: Question<ImageFile>): void {
  if (!question.trim()) throw new InputError('The question is empty. Say what you want to know about the image.');
  if (question.length > MAX_QUESTION_CHARACTERS) {
    throw new InputError(
      `The question has ${question.length} characters; the limit is ${MAX_QUESTION_CHARACTERS}. Shorten it.`,
    );
  }
  if (images.length === 0) throw new InputError('There is no image to ask about. Choose one first.');
  if (images.length > MAX_IMAGES) throw new InputError(`A question takes at most ${MAX_IMAGES} images. Choose fewer.`);
}
