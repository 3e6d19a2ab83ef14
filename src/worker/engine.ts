import { InputError, messageOf } from '../errors';
import { download } from '../hub/download';
import type { ImageFile } from '../image/file';
import type { CatalogueEntry } from '../models/catalogue';
import { locateModel, type ModelLocation, pendingDownload } from '../models/store';
import type { Device } from '../onnx/runtime';
import type { OnProgress } from '../progress';
import type { Question } from '../reasoning/question';
import type { DeviceChoice, Settings } from '../settings';
import { applyEvent, startTrace, type Trace, type TraceEvent } from '../trace';
import { Child } from './child';
import type { ImageInfo } from './protocol';

const MAX_QUESTION_CHARACTERS = 20_000;
const MAX_IMAGES = 16;
const PROBE_LIMIT_MS = 20_000;

export interface Listener {
  stop: AbortSignal;
  /** Resolves when the download may start. */
  beforeDownload?: (entry: CatalogueEntry) => Promise<void>;
  onProgress?: OnProgress;
  /** Says which device was picked, and why. */
  onDevice?: (message: string) => void;
  /** Called without an event when the model is ready and the trace is still empty. */
  onTrace?: (trace: Trace, event?: TraceEvent) => void;
}

interface PickedDevice {
  device: Device;
  why?: string;
}

/** Answers questions in a child process, which it starts, loads and replaces as needed. It loads no native module. */
export class Engine implements Disposable {
  private child: Child | undefined;
  private loaded: { child: Child; key: string; device: Device } | undefined;
  private automatic: PickedDevice | undefined;

  constructor(private readonly workerScript: string) {}

  inspect(image: ImageFile, stop?: AbortSignal): Promise<ImageInfo> {
    return this.worker.call('inspect', { image }, stop);
  }

  preview(image: ImageFile, maxPixels?: number): Promise<string> {
    return this.worker.call('preview', { image, maxPixels });
  }

  png(image: ImageFile): Promise<Uint8Array> {
    return this.worker.call('png', { image });
  }

  /** Downloads and converts a model, so that its first question need not wait. */
  async pull(location: ModelLocation, listener: Listener): Promise<void> {
    await this.fetch(location, listener);
    await this.worker.call('convert', { location }, listener.stop, listener.onProgress);
  }

  /** Has the model ready, so that a failure to get it is not taken for a question's. */
  async prepare({ model, device }: Settings, listener: Listener): Promise<void> {
    const location = locateModel(model);
    await this.fetch(location, listener);
    await this.load(location, device, listener);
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
    const device = await this.load(location, settings.device, listener);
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
    try {
      await this.worker.call('ask', { question, options: settings }, stop, apply);
    } catch (error) {
      if (!stop.aborted) throw error;
      if (!trace.finish)
        apply({
          type: 'finish',
          finish: 'stopped',
          timings: { firstTokenMs: firstTokenMs ?? elapsed(), totalMs: elapsed(), reusedMs: 0 },
        });
    }
    return trace;
  }

  /** Ending the child is what unloads a model. The engine can be used again afterwards. */
  [Symbol.dispose](): void {
    this.child?.end();
  }

  private get worker(): Child {
    if (!this.child?.isAlive) this.child = new Child(this.workerScript);
    return this.child;
  }

  private async fetch(location: ModelLocation, { beforeDownload, onProgress, stop }: Listener): Promise<void> {
    const entry = pendingDownload(location);
    if (!entry) return;
    await beforeDownload?.(entry);
    await download(entry, location.checkpoint, (progress) => onProgress?.(progress), stop);
  }

  private async load(location: ModelLocation, choice: DeviceChoice, listener: Listener): Promise<Device> {
    const { stop, onProgress, onDevice } = listener;
    const key = `${choice} ${location.checkpoint}`;
    if (this.loaded?.child === this.worker) {
      if (this.loaded.key === key) return this.loaded.device;
      this.worker.end();
    }
    onProgress?.({ phase: 'load' });
    const { device, why } = choice === 'auto' ? (this.automatic ??= await this.probe(stop)) : { device: choice };
    const child = this.worker;
    try {
      await child.call('load', { location, device }, stop, onProgress);
    } catch (error) {
      child.end();
      if (stop.aborted || error instanceof InputError) throw error;
      const reason = messageOf(error).split('\n')[0].slice(0, 200);
      if (device === 'cpu')
        throw new Error(
          `Cannot load ${location.name}: ${reason}\nCheck that the disk has room, delete ${location.converted}, and try again.`,
          { cause: error },
        );
      if (choice === 'gpu')
        throw new Error(`The GPU cannot be used: ${reason}\nSet the device to auto or cpu.`, { cause: error });
      this.automatic = { device: 'cpu', why: 'the model did not load on the GPU' };
      return this.load(location, choice, listener);
    }
    this.loaded = { child, key, device };
    onDevice?.(`Running on the ${device.toUpperCase()}${why ? `: ${why}` : ''}.`);
    return device;
  }

  /** In a process of its own, because a bad driver may crash or hang it. */
  private async probe(stop: AbortSignal): Promise<PickedDevice> {
    const child = new Child(this.workerScript);
    try {
      const isFaster = await child.call('probe', null, AbortSignal.any([stop, AbortSignal.timeout(PROBE_LIMIT_MS)]));
      return isFaster
        ? { device: 'gpu', why: 'it is faster than the CPU' }
        : { device: 'cpu', why: 'it is faster than the GPU' };
    } catch {
      stop.throwIfAborted();
      return { device: 'cpu', why: 'no working GPU was found' };
    } finally {
      child.end();
    }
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
