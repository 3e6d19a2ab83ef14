import { once } from 'node:events';
import { InputError, messageOf } from '../errors';
import { releaseBytes } from '../hub/download';
import type { ImageFile } from '../image/file';
import type { CatalogueEntry } from '../models/catalogue';
import type { Settings } from '../settings';
import type { Engine } from '../worker/engine';
import type { PanelState, ToView } from './protocol';

export type ImageSource = () => Promise<ImageFile>;

export interface Surroundings {
  engine: Engine;
  /** Called for each question, so that a change needs no reload. */
  readSettings(): Settings;
  post(message: ToView): void;
  log(message: string): void;
}

type Update = (change: Partial<PanelState>) => void;

/** The image in the panel and the question about it. One task runs at a time, and a new one stops the last. */
export class Conversation {
  private state: PanelState = { activity: { kind: 'idle' } };
  private picture: ToView | undefined;
  private source: ImageSource | undefined;
  private shownBytes: Uint8Array | undefined;
  private task = { stopper: new AbortController(), done: Promise.resolve() };
  private readonly consents = new EventTarget();

  constructor(private readonly surroundings: Surroundings) {}

  /** Tells a new view everything. */
  replay(): void {
    if (this.picture) this.surroundings.post(this.picture);
    this.surroundings.post({ type: 'state', state: this.state });
  }

  open(source: ImageSource): Promise<void> {
    return this.run(async (update) => {
      this.source = this.shownBytes = undefined;
      update({ image: undefined, question: undefined, trace: undefined, activity: { kind: 'opening' } });
      await this.showImage(source, update);
      this.source = source;
    });
  }

  /** `detail` overrides the setting for this question. */
  ask(question: string, detail?: Settings['detail']): Promise<void> {
    return this.run(async (update, stop) => {
      if (question.trim()) update({ question, trace: undefined, activity: { kind: 'answering' } });
      if (!this.source) throw new InputError('Right-click an image and choose "Ask About This Image" first.');
      const settings = { ...this.surroundings.readSettings(), ...(detail && { detail }) };
      const images = [await this.showImage(this.source, update)];
      await this.surroundings.engine.ask({ text: question, images }, settings, {
        stop,
        beforeDownload: (entry) => this.askConsent(entry, update, stop),
        onProgress: (progress) => update({ activity: { kind: 'preparing', progress } }),
        onDevice: (message) => this.surroundings.log(message),
        onTrace: (trace) => update({ trace, activity: { kind: 'answering' } }),
      });
    });
  }

  allowDownload(): void {
    this.consents.dispatchEvent(new Event('given'));
  }

  stop(): void {
    this.task.stopper.abort();
  }

  private run(work: (update: Update, stop: AbortSignal) => Promise<void>): Promise<void> {
    this.stop();
    const stopper = new AbortController();
    const update: Update = (change) => {
      this.state = { ...this.state, ...change };
      this.surroundings.post({ type: 'state', state: this.state });
    };
    const done = this.task.done
      .then(() => work(update, stopper.signal))
      .then(
        () => update({ activity: { kind: 'idle' } }),
        (error: unknown) => {
          if (stopper.signal.aborted) return update({ activity: { kind: 'idle', notice: 'Cancelled.' } });
          this.surroundings.log(messageOf(error));
          update({ activity: { kind: 'failed', message: messageOf(error) } });
        },
      );
    this.task = { stopper, done };
    return done;
  }

  /** Reads the file afresh, so that the panel always shows the pixels that the model is given. */
  private async showImage(source: ImageSource, update: Update): Promise<ImageFile> {
    const { engine } = this.surroundings;
    const file = await source();
    if (this.shownBytes && Buffer.compare(this.shownBytes, file.bytes) === 0) return file;
    const image = await engine.inspect(file);
    this.picture = { type: 'picture', image, url: await engine.preview(file) };
    this.shownBytes = file.bytes;
    this.surroundings.post(this.picture);
    update({ image, trace: undefined });
    return file;
  }

  private async askConsent(entry: CatalogueEntry, update: Update, stop: AbortSignal): Promise<void> {
    update({ activity: { kind: 'consent', model: entry.id, bytes: releaseBytes(entry), licence: entry.licence } });
    await once(this.consents, 'given', { signal: stop });
  }
}
