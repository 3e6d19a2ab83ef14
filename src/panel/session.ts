import { messageOf } from '../errors';
import type { MethodName } from '../reasoning/options';
import type { Correction } from '../reasoning/question';
import type { Settings } from '../settings';
import type { Region } from '../trace';
import { checkImageCount, checkQuestion } from '../worker/checks';
import { Album, type ImageSource } from './album';
import { Answerer } from './answerer';
import { type Attempt, type Exchange, findAttempt, newConversation } from './conversation';
import type { Engines } from './engines';
import type { History } from './history';
import type { Activity, PanelState } from './protocol';

/** The most of an answer that a crash can lose. */
const SAVE_EVERY_MS = 1000;

export interface Surroundings {
  engines: Engines;
  history: History;
  /** Called for each question, so that a change needs no reload. */
  readSettings(): Settings;
  log(message: string): void;
}

export interface SessionListener {
  onChange(session: Session): void;
  onProgress(session: Session, attempt: Attempt, activity: Activity): void;
}

/** An open conversation, and the changes that a person can make to it. Each is saved as it happens. */
export class Session {
  banner: PanelState['banner'];
  readonly album: Album;
  readonly answerer: Answerer;
  private saver: NodeJS.Timeout | undefined;
  private isEnded = false;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly listener: SessionListener,
    readonly conversation = newConversation(),
    pictures?: Map<string, Uint8Array>,
  ) {
    this.album = new Album(surroundings.engines, pictures);
    this.answerer = new Answerer(conversation, this.album, surroundings.engines, {
      onProgress: (attempt, activity) => {
        if (attempt.trace) this.saver ??= setTimeout(() => this.changed(), SAVE_EVERY_MS);
        listener.onProgress(this, attempt, activity);
      },
      onEnd: () => this.changed(),
      log: (message) => surroundings.log(message),
    });
  }

  /** Adds those that open, and says what is wrong with the others. */
  async addImages(sources: ImageSource[]): Promise<void> {
    checkImageCount(this.conversation.images.length + sources.length);
    const problems: string[] = [];
    for (const source of sources) {
      try {
        this.conversation.images = [...this.conversation.images, await this.album.add(source)];
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    this.banner = problems.length > 0 ? { kind: 'error', text: problems.join('\n') } : undefined;
    this.changed();
    this.readAhead();
  }

  removeImage(index: number): void {
    this.conversation.images = this.conversation.images.toSpliced(index, 1);
    this.changed();
  }

  readAhead(region?: Region): void {
    try {
      this.answerer.readAhead(this.surroundings.readSettings(), region);
    } catch {
      // The question will say what is wrong.
    }
  }

  /** `replacing` is an exchange whose question was edited. */
  async ask(question: string, region?: Region, replacing?: string): Promise<void> {
    const { conversation, album } = this;
    // Any other fault is shown under the question, where it can be edited.
    if (!question.trim()) checkQuestion({ text: question, images: conversation.images });
    this.banner = undefined;
    const images = await Promise.all(conversation.images.map((image) => album.refreshed(image)));
    conversation.images = images;
    const edited = conversation.exchanges.find(({ id }) => id === replacing);
    if (edited) this.rewindTo(edited);
    for (const { id } of edited?.attempts ?? []) this.answerer.stop(id);
    const exchange = { id: crypto.randomUUID(), question, images, region, attempts: [] };
    conversation.exchanges = [...conversation.exchanges.filter((other) => other !== edited), exchange];
    this.start(exchange, 0, () => this.surroundings.readSettings());
  }

  /** With today's settings, since the same ones would give the same answer. A comparison keeps its methods. */
  retry(id: string, detail?: 'full'): void {
    this.redo(id, (exchange, { settings }) => ({
      ...this.surroundings.readSettings(),
      ...(settings && (detail ?? exchange.attempts.length > 1) && { method: settings.method }),
      ...(detail && { detail }),
    }));
  }

  /** With the settings that it had, which bring the model to the same step by the same way. */
  correct(id: string, correction: Correction): void {
    const earlier = findAttempt(this.conversation, id)?.[1].corrections.filter(({ step }) => step < correction.step);
    this.redo(id, (_, { settings }) => settings ?? this.surroundings.readSettings(), [...(earlier ?? []), correction]);
  }

  compare(id: string, method: MethodName): void {
    const [exchange, attempt] = findAttempt(this.conversation, id) ?? [];
    if (exchange)
      this.start(exchange, 1, () => ({ ...(attempt?.settings ?? this.surroundings.readSettings()), method }));
  }

  /** What is running stops, and is saved as far as it got. */
  close(): void {
    this.answerer.stopAll();
    if (this.conversation.exchanges.length === 0) this.surroundings.history.deleteIfUnused(this.conversation.id);
  }

  /** Saves what has streamed in so far, and nothing after that. */
  end(): void {
    if (this.saver) this.save();
    this.isEnded = true;
  }

  private redo(id: string, settingsOf: (...old: [Exchange, Attempt]) => Settings, corrections?: Correction[]): void {
    const found = findAttempt(this.conversation, id);
    if (!found) return;
    const place = found[0].attempts.indexOf(found[1]);
    if (place === 0 && found[1].trace?.answer) this.rewindTo(found[0]);
    this.start(found[0], place, () => settingsOf(...found), corrections);
  }

  private start(exchange: Exchange, place: number, settingsOf: () => Settings, corrections: Correction[] = []): void {
    const attempt: Attempt = { id: crypto.randomUUID(), state: 'open', corrections };
    const replaced = exchange.attempts.at(place);
    if (replaced) this.answerer.stop(replaced.id);
    try {
      attempt.settings = settingsOf();
      void this.answerer.enqueue(exchange, attempt, attempt.settings);
    } catch (error) {
      Object.assign(attempt, { state: 'failed', error: messageOf(error) });
    }
    exchange.attempts[place] = attempt;
    this.changed();
  }

  /** Later answers built on the one that is about to change, so they stay behind in the stored conversation. */
  private rewindTo(exchange: Exchange): void {
    const { exchanges } = this.conversation;
    const later = exchanges.slice(exchanges.indexOf(exchange) + 1);
    if (later.length === 0) return;
    for (const attempt of later.flatMap(({ attempts }) => attempts).filter(({ state }) => state === 'open')) {
      this.answerer.stop(attempt.id);
      attempt.state = 'cancelled';
    }
    this.save();
    this.branch('This is a new branch. The later questions are kept in History.');
    this.conversation.exchanges = exchanges.slice(0, -later.length);
  }

  private branch(why: string): void {
    Object.assign(this.conversation, { id: crypto.randomUUID(), revision: 0 });
    this.banner = { kind: 'notice', text: why };
  }

  private changed(): void {
    this.save();
    this.listener.onChange(this);
  }

  private save(): void {
    const { conversation, album } = this;
    clearTimeout(this.saver);
    this.saver = undefined;
    if (this.isEnded || conversation.revision + conversation.images.length + conversation.exchanges.length === 0)
      return;
    try {
      while (!this.surroundings.history.save(conversation, album.bytes)) {
        this.branch('Another window has changed this conversation, so it goes on here as a copy. History has both.');
      }
    } catch (error) {
      this.banner = { kind: 'error', text: `This conversation cannot be saved, so export it. ${messageOf(error)}` };
    }
  }
}
