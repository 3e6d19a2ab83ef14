import type { Engine } from '../worker/engine';
import type { Loaded } from '../worker/loader';

const TICK_MS = 1000;

export interface EngineWatcher {
  /** Zero means never. */
  idleLimitMs(): number;
  onLoaded(loaded: Loaded | undefined): void;
}

/** The editor's two processes, which end when idle. Pictures have their own, so that they open during an answer. */
export class Engines implements Disposable {
  private users = 0;
  private lastUsed = 0;
  private ticker: NodeJS.Timeout | undefined;
  private reported: Loaded | undefined;

  constructor(
    private readonly model: Engine,
    private readonly pictures: Engine,
    private readonly watcher: EngineWatcher,
  ) {}

  withModel<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
    return this.use(this.model, work);
  }

  withPictures<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
    return this.use(this.pictures, work);
  }

  /** They start again when they are needed. */
  [Symbol.dispose](): void {
    this.model[Symbol.dispose]();
    this.pictures[Symbol.dispose]();
    clearInterval(this.ticker);
    this.ticker = undefined;
    this.report();
  }

  private async use<T>(engine: Engine, work: (engine: Engine) => Promise<T>): Promise<T> {
    this.users++;
    this.ticker ??= setInterval(() => this.tick(), TICK_MS);
    try {
      return await work(engine);
    } finally {
      this.users--;
      this.lastUsed = Date.now();
      this.report();
    }
  }

  private tick(): void {
    const limit = this.watcher.idleLimitMs();
    if (this.users === 0 && limit > 0 && Date.now() - this.lastUsed >= limit) this[Symbol.dispose]();
    else this.report();
  }

  private report(): void {
    if (this.model.loaded !== this.reported) this.watcher.onLoaded((this.reported = this.model.loaded));
  }
}
