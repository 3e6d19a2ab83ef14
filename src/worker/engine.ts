import { InputError } from '../errors';
import type { Box } from '../image/box';
import type { ImageFile } from '../image/file';
import { locateModel, type ModelLocation, pendingDownload } from '../models/store';
import type { OnProgress } from '../progress';
import { Queue } from '../queue';
import type { Question } from '../reasoning/question';
import type { Settings } from '../settings';
import { applyEvent, startTrace, type Trace, type TraceEvent } from '../trace';
import { checkQuestion, withinImages } from './checks';
import { type FetchListener, fetchModel } from './fetching';
import { type Loaded, Loader, type LoadListener } from './loader';
import type { ImageInfo, Speeds } from './protocol';

export interface Listener extends LoadListener, FetchListener {
  /** Called without an event when the model is ready and the trace is still empty. */
  onTrace?: (trace: Trace, event?: TraceEvent) => void;
}

/** Answers questions in a child process, which it starts, loads and replaces as needed. It loads no native module. */
export class Engine implements Disposable {
  private readonly loader: Loader;
  /** For all that needs the model, since one question may want another model than the next. */
  private readonly queue = new Queue();
  private readingAhead = new AbortController();

  /** Without a `hubToken`, that of `HF_TOKEN` is used. */
  constructor(
    workerScript: string,
    private readonly hubToken?: () => PromiseLike<string | undefined>,
  ) {
    this.loader = new Loader(workerScript);
  }

  get loaded(): Loaded | undefined {
    return this.loader.loaded;
  }

  async inspect(image: ImageFile, stop?: AbortSignal): Promise<ImageInfo> {
    return (await this.loader.child.call('inspect', { images: [image] }, stop))[0];
  }

  preview(image: ImageFile, maxPixels?: number): Promise<string> {
    return this.loader.child.call('preview', { image, maxPixels });
  }

  png(image: ImageFile, box?: Box, maxPixels?: number): Promise<Uint8Array> {
    return this.loader.child.call('png', { image, box, maxPixels });
  }

  /** Of the model that is loaded. */
  measure(image: ImageFile, plan: { runs: number; long: boolean }, stop: AbortSignal): Promise<Speeds> {
    return this.loader.child.call('measure', { image, ...plan }, stop);
  }

  /** Downloads, converts and loads a model, as far as that is still to do. */
  prepare(settings: Settings, listener: Listener): Promise<Loaded> {
    return this.queue.run(async () => {
      const location = locateModel(settings.model);
      await this.fetch(location, listener);
      return this.loader.load(location, settings, listener);
    }, listener.stop);
  }

  /**
   * Loads the model and reads the images and the conversation, while the person is still typing. It replaces the last
   * such request, and downloads nothing. A failure is left for the question to report.
   */
  async readAhead(
    question: Omit<Question<ImageFile>, 'text'>,
    settings: Settings,
    onProgress?: OnProgress,
  ): Promise<void> {
    this.readingAhead.abort();
    const { signal: stop } = (this.readingAhead = new AbortController());
    const read = async () => {
      const location = locateModel(settings.model);
      if (pendingDownload(location)) return;
      await this.loader.load(location, settings, { stop, onProgress });
      await this.loader.child.call('readAhead', { question: { ...question, text: '' }, options: settings }, stop);
    };
    await this.queue.run(read, stop).catch(() => undefined);
  }

  /** Stopped while the model is answering, it gives the trace so far. Stopped sooner, it rejects. */
  async ask(question: Question<ImageFile>, settings: Settings, listener: Listener): Promise<Trace> {
    checkQuestion(question);
    return this.queue.run(() => this.answer(question, settings, listener), listener.stop);
  }

  /** Ending the child is what unloads a model. The engine can be used again afterwards. */
  [Symbol.dispose](): void {
    this.readingAhead.abort();
    this.loader.unload();
  }

  private async answer(asked: Question<ImageFile>, settings: Settings, listener: Listener): Promise<Trace> {
    const { stop, onTrace } = listener;
    const location = locateModel(settings.model);
    const infos = await this.loader.child.call('inspect', { images: asked.images }, stop);
    const question = withinImages(asked, infos);
    await this.fetch(location, listener);

    const loadStarted = performance.now();
    const { device, warnings } = await this.loader.load(location, settings, listener);
    const started = performance.now();
    const { method, detail } = settings;
    const images = infos.map(({ name, width, height }) => ({ name, width, height }));
    const header = {
      question: question.text,
      method,
      model: location.name,
      device,
      detail,
      images,
      region: question.region,
    };
    let trace = startTrace(header, Math.round(started - loadStarted));
    let firstTokenMs: number | undefined;
    const elapsed = () => Math.round(performance.now() - started);
    const apply = (event: TraceEvent) => {
      if (event.type === 'text' || event.type === 'answer') firstTokenMs ??= elapsed();
      trace = applyEvent(trace, event);
      onTrace?.(trace, event);
    };
    onTrace?.(trace);
    for (const text of [...warnings, ...infos.flatMap(({ notice }) => notice ?? [])]) apply({ type: 'notice', text });
    try {
      await this.loader.child.call('ask', { question, options: settings }, stop, apply);
    } catch (error) {
      if (!stop.aborted) {
        if (device !== 'gpu' || settings.device !== 'auto' || error instanceof InputError) throw error;
        this.loader.giveUpGpu(error);
        return this.answer(question, settings, listener);
      }
      const timings = { firstTokenMs: firstTokenMs ?? elapsed(), totalMs: elapsed(), reusedMs: 0 };
      if (!trace.finish) apply({ type: 'finish', finish: 'stopped', timings });
    }
    return trace;
  }

  private async fetch(location: ModelLocation, listener: Listener): Promise<void> {
    const source = pendingDownload(location);
    if (source) await fetchModel(source, await this.hubToken?.(), listener);
  }
}
