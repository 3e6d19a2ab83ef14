import { once } from 'node:events';
import { messageOf } from '../errors';
import type { Progress } from '../progress';
import { Queue } from '../queue';
import type { Settings } from '../settings';
import { applyEvent, describeRun, type Region } from '../trace';
import type { Album } from './album';
import { type Attempt, type Conversation, type Exchange, recallable } from './conversation';
import type { Engines } from './engines';
import type { Activity } from './protocol';

export interface AnswerListener {
  /** At each token, and at each percent of a download. */
  onProgress(attempt: Attempt, activity: Activity): void;
  onEnd(): void;
  log(message: string): void;
}

/** Runs one conversation's attempts, each in its turn. */
export class Answerer {
  activity: Activity | undefined;
  private running: Attempt | undefined;
  private readonly queue = new Queue();
  private readonly stoppers = new Map<string, AbortController>();
  private readonly consents = new EventTarget();

  constructor(
    private readonly conversation: Conversation,
    private readonly album: Album,
    private readonly engines: Engines,
    private readonly listener: AnswerListener,
  ) {}

  async enqueue(exchange: Exchange, attempt: Attempt, settings: Settings): Promise<void> {
    const stopper = new AbortController();
    this.stoppers.set(attempt.id, stopper);
    try {
      await this.queue.run(() => this.answer(exchange, attempt, settings, stopper.signal), stopper.signal);
      attempt.state = 'done';
    } catch (error) {
      attempt.state = stopper.signal.aborted ? 'cancelled' : 'failed';
      if (attempt.state === 'failed') this.listener.log((attempt.error = messageOf(error)));
    }
    this.stoppers.delete(attempt.id);
    this.listener.onEnd();
  }

  readAhead(settings: Settings, region?: Region): void {
    const { images, exchanges } = this.conversation;
    if (this.stoppers.size > 0 || images.length === 0) return;
    const { earlier } = recallable(exchanges, images);
    const question = { images: images.map((image) => this.album.file(image)), region, earlier };
    void this.engines.withModel((engine) => engine.readAhead(question, settings, (progress) => this.prepare(progress)));
  }

  allowDownload(): void {
    this.consents.dispatchEvent(new Event('given'));
  }

  stop(attempt = this.running?.id): void {
    this.stoppers.get(attempt ?? '')?.abort();
  }

  stopAll(): void {
    for (const stopper of this.stoppers.values()) stopper.abort();
  }

  private async answer(exchange: Exchange, attempt: Attempt, settings: Settings, stop: AbortSignal): Promise<void> {
    const { exchanges } = this.conversation;
    const { question: text, region } = exchange;
    const { earlier, notice } = recallable(exchanges.slice(0, exchanges.indexOf(exchange)), exchange.images);
    const images = exchange.images.map((image) => this.album.file(image));
    const question = { text, images, region, earlier, corrections: attempt.corrections };
    this.running = attempt;
    this.show({ attempt: attempt.id, kind: 'answering' });
    try {
      const trace = await this.engines.withModel((engine) =>
        engine.ask(question, settings, {
          stop,
          beforeDownload: async (consent) => {
            this.show({ attempt: attempt.id, kind: 'consent', ...consent });
            await once(this.consents, 'given', { signal: stop });
          },
          onProgress: (progress) => this.prepare(progress),
          onDevice: (message) => this.listener.log(message),
          onTrace: (trace) => {
            attempt.trace = notice ? applyEvent(trace, { type: 'notice', text: notice }) : trace;
            this.show({ attempt: attempt.id, kind: 'answering' });
          },
        }),
      );
      this.listener.log(`Answered (${trace.finish}): ${describeRun(trace)}`);
    } finally {
      this.running = this.activity = undefined;
    }
  }

  /** A question may be waiting for a load that began while it was typed. */
  private prepare(progress: Progress): void {
    if (this.running) this.show({ attempt: this.running.id, kind: 'preparing', progress });
  }

  private show(activity: Activity): void {
    if (this.running) this.listener.onProgress(this.running, (this.activity = activity));
  }
}
