import type { Content, Turn, Visual } from '../models/seam';
import type { Evidence, Finish, Region, Step, TraceEvent } from '../trace';
import type { Chain, Passage, Writing } from './chain';
import { assistant, type Inquiry, user } from './inquiry';
import { type Look, lookAt, lookWhere, MAX_LOOKS } from './looking';

/** Enough of a step to show where it is heading. */
const DRAFT_TOKENS = 16;

export type Events<Result = void> = AsyncGenerator<TraceEvent, Result>;

export interface StepWriting extends Partial<Writing> {
  /** Copied to the step. */
  heading?: Pick<Step, 'stage' | 'label'>;
  /** Words that the host has already written, with which the step starts. */
  opening?: string;
}

interface State {
  closeUps: Visual[];
  written: Content[];
  seen: Region[];
  /** Inserted, and waiting for the step that it belongs to. */
  unshown?: Evidence;
  lookCount: number;
  isFull?: true;
  stepCount: number;
  tokenCount: number;
  finish: Finish;
}

/** The assistant's turn as it grows: the text so far, the looks taken, and the chain that holds both. */
export class Rationale implements Disposable {
  private constructor(
    readonly inquiry: Inquiry,
    private readonly prompt: string,
    private chain: Chain,
    private state: Readonly<State>,
  ) {}

  static async begin(inquiry: Inquiry, prompt: string): Promise<Rationale> {
    const state: State = {
      closeUps: [],
      written: [],
      seen: [],
      lookCount: 0,
      stepCount: 0,
      tokenCount: 0,
      finish: 'complete',
    };
    return new Rationale(inquiry, prompt, await inquiry.open(user(...inquiry.overviews, prompt)), state);
  }

  get text(): string {
    return this.state.written.filter((part) => typeof part === 'string').join('');
  }

  /** All that the user's turn shows. */
  get visuals(): Visual[] {
    return [...this.inquiry.overviews, ...this.state.closeUps];
  }

  get turns(): Turn[] {
    return this.turnsShowing(this.visuals);
  }

  get finish(): Finish {
    return this.state.finish;
  }

  get lookCount(): number {
    return this.state.lookCount;
  }

  get stepCount(): number {
    return this.state.stepCount;
  }

  get tokenCount(): number {
    return this.state.tokenCount;
  }

  get mayLook(): boolean {
    return (
      this.inquiry.options.insert !== 'none' && !this.state.isFull && this.lookCount < MAX_LOOKS && this.tokensLeft > 0
    );
  }

  fork(): Rationale {
    return new Rationale(this.inquiry, this.prompt, this.chain.fork(), this.state);
  }

  /** Writes in the model's voice. */
  async cue(text: string): Promise<void> {
    const isFirst = this.state.written.length === 0;
    this.change({ written: [...this.state.written, text] });
    // How a turn begins is the chat template's business.
    await (isFirst ? this.reopen() : this.chain.append([text]));
  }

  /** Inserts what a finished step attended to, where the text has got to. */
  async lookBack(step: Passage): Promise<void> {
    const look = (await this.correctedLook()) ?? (await lookWhere(this.inquiry, step));
    if (!look || !this.admits(look)) return;
    this.record(look, { written: [...this.state.written, look.visual] });
    await this.chain.append([look.visual]);
  }

  /**
   * Drafts the next step, and inserts what the draft attended to. The draft is thrown away: left in the sequence, a
   * wrong guess would be repeated whatever the close-up shows. The close-up goes in the user's turn, because a small
   * model that meets one in its own turn starts over or stops. Gives false if the model has nothing more to say.
   */
  async lookAhead(mustSpeak = this.state.stepCount === 0): Promise<boolean> {
    const { signalToken: signal } = this.inquiry.options;
    let look = await this.correctedLook();
    if (!look) {
      const draft = await this.chain.draft({ signal, maxTokens: DRAFT_TOKENS, mustSpeak });
      if (draft.end === 'turn' && !draft.text.trim()) return false;
      look = await lookWhere(this.inquiry, draft, this.state.seen);
    }
    if (look && this.admits(look)) {
      this.record(look, { closeUps: [...this.state.closeUps, look.visual] });
      await this.reopen();
    }
    return true;
  }

  /**
   * The same conversation with no image but the close-up that the next step is to be written from, if there is one.
   * With the overview in view too, a small model tends to repeat what it misread there.
   */
  async closeUpAlone(): Promise<Chain | undefined> {
    const { unshown, closeUps } = this.state;
    if (!unshown || this.inquiry.options.insert !== 'zoom') return undefined;
    return this.inquiry.openAside(...this.inquiry.lastWords, ...this.turnsShowing(closeUps.slice(-1)));
  }

  /** Writes up to the signal or the end of the turn. A step that says nothing is not shown. */
  async *writeStep({ heading, opening = '', ...writing }: StepWriting = {}): Events<Passage> {
    const isRequired = this.state.unshown?.corrected ?? writing.mustSpeak ?? this.state.stepCount === 0;
    const maxTokens = Math.min(writing.maxTokens ?? Infinity, this.tokensLeft);
    const pieces = this.chain.write({
      signal: this.inquiry.options.signalToken,
      ...writing,
      mustSpeak: isRequired,
      maxTokens,
    });
    let isShown = isRequired;
    if (isShown) yield this.startStep(heading);
    let next = await pieces.next();
    for (; !next.done; next = await pieces.next()) {
      if (!isShown && !next.value.trim()) continue;
      if (!isShown) yield this.startStep(heading);
      isShown = true;
      yield { type: 'text', text: opening + next.value };
      opening = '';
    }
    const { text, closer, tokenCount, end } = next.value;
    this.change({ written: [...this.state.written, text + closer], tokenCount: this.tokenCount + tokenCount });
    if (end === 'loop' || (end === 'length' && this.tokensLeft === 0)) this.change({ finish: end });
    return next.value;
  }

  [Symbol.dispose](): void {
    this.chain[Symbol.dispose]();
  }

  private get tokensLeft(): number {
    return this.inquiry.options.maxTokens - this.tokenCount;
  }

  /** Where the context has no room for a look and the text after it, there are no more looks. */
  private admits({ visual }: Look): boolean {
    const { model, options } = this.inquiry;
    const text = Math.min(2 * options.maxTokens, model.contextLength / 4);
    if (this.chain.tokens.length + visual.fragments.length + text <= model.contextLength) return true;
    this.change({ isFull: true });
    return false;
  }

  private async correctedLook(): Promise<Look | undefined> {
    const correction = this.inquiry.question.corrections?.findLast(({ step }) => step === this.stepCount);
    return correction && !this.state.unshown ? lookAt(this.inquiry, correction.region) : undefined;
  }

  private turnsShowing(visuals: Visual[]): Turn[] {
    const question = user(...visuals, this.prompt);
    return this.state.written.length > 0 ? [question, assistant(...this.state.written)] : [question];
  }

  /** The state is replaced, never changed, so forks can share it. */
  private change(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
  }

  private async reopen(): Promise<void> {
    using outdated = this.chain;
    this.chain = await this.inquiry.open(...this.turns);
    this.chain.said = outdated.said;
  }

  private startStep(heading: StepWriting['heading']): TraceEvent {
    const step = { ...heading, ...(this.state.unshown ?? { regions: [] }) };
    this.change({ unshown: undefined, stepCount: this.state.stepCount + 1 });
    return { type: 'step', step };
  }

  private record({ regions, focus, heat, corrected }: Look, changes: Partial<State>): void {
    const { seen, unshown, lookCount } = this.state;
    const evidence = { regions: [...(unshown?.regions ?? []), ...regions], focus, heat, corrected };
    this.change({ ...changes, lookCount: lookCount + 1, seen: [...seen, ...regions], unshown: evidence });
  }
}
