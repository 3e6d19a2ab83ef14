import type { Content, Turn, Visual } from '../models/seam';
import type { Evidence, Finish, Region, TraceEvent } from '../trace';
import type { Chain, Passage, Writing } from './chain';
import { assistant, type Inquiry, user } from './inquiry';
import { type Look, MAX_LOOKS } from './looking';

/** Enough of a step to show where it is heading. */
const DRAFT_TOKENS = 16;

export type Events<Result = void> = AsyncGenerator<TraceEvent, Result>;

/** The assistant's turn as it grows: the text so far, the looks taken, and the chain that holds both. */
export class Rationale {
  /** The regions inserted so far. */
  readonly seen: Region[] = [];
  lookCount = 0;
  stepCount = 0;
  private closeUps: Visual[] = [];
  private written: Content[] = [];
  private tokenCount = 0;
  private unshown: Evidence | undefined;
  private lastEnd: Passage['end'] | undefined;

  private constructor(
    private readonly inquiry: Inquiry,
    private readonly prompt: string,
    private chain: Chain,
  ) {}

  static async begin(inquiry: Inquiry, prompt: string): Promise<Rationale> {
    return new Rationale(inquiry, prompt, await inquiry.open(user(...inquiry.overviews, prompt)));
  }

  get text(): string {
    return this.written.filter((part) => typeof part === 'string').join('');
  }

  get turns(): Turn[] {
    const question = user(...this.inquiry.overviews, ...this.closeUps, this.prompt);
    return this.written.length > 0 ? [question, assistant(...this.written)] : [question];
  }

  get finish(): Finish {
    return this.lastEnd === 'length' || this.lastEnd === 'loop' ? this.lastEnd : 'complete';
  }

  get mayLook(): boolean {
    return this.lookCount < MAX_LOOKS && this.tokensLeft > 0;
  }

  /** The start of the next step, written and thrown away. */
  draft(): Promise<Passage> {
    const { signalToken: signal } = this.inquiry.options;
    return this.chain.draft({ signal, maxTokens: DRAFT_TOKENS, mustSpeak: this.stepCount === 0 });
  }

  /** Inserts a look where the text has got to. */
  async insertHere(look: Look): Promise<void> {
    this.written.push(look.visual);
    await this.chain.append([look.visual]);
    this.record(look);
  }

  /** Inserts a look in the user's turn, and reads the text so far again with it in view. */
  async insertBeforeQuestion(look: Look): Promise<void> {
    this.closeUps.push(look.visual);
    using outdated = this.chain;
    this.chain = await this.inquiry.open(...this.turns);
    this.chain.said = outdated.said;
    this.record(look);
  }

  /** Writes up to the signal or the end of the turn. A step that says nothing is not shown. */
  async *writeStep(): Events<Passage> {
    const { signalToken: signal } = this.inquiry.options;
    const isFirst = this.stepCount === 0;
    let isShown = false;
    return yield* this.write({ signal, mustSpeak: isFirst }, (text) => {
      if (isShown) return [{ type: 'text', text }];
      if (!isFirst && !text.trim()) return [];
      isShown = true;
      return [this.startStep(), { type: 'text', text }];
    });
  }

  async *writeAnswer(): Events<Passage> {
    return yield* this.write({ mustSpeak: true }, (text) => [{ type: 'answer', text }]);
  }

  private get tokensLeft(): number {
    return this.inquiry.options.maxTokens - this.tokenCount;
  }

  private async *write(writing: Partial<Writing>, eventsFor: (text: string) => TraceEvent[]): Events<Passage> {
    const pieces = this.chain.write({ ...writing, maxTokens: this.tokensLeft });
    let next = await pieces.next();
    for (; !next.done; next = await pieces.next()) yield* eventsFor(next.value);
    const passage = next.value;
    this.written.push(passage.text);
    this.tokenCount += passage.tokenCount;
    this.lastEnd = passage.end;
    return passage;
  }

  private startStep(): TraceEvent {
    const step = this.unshown ?? { regions: [] };
    this.unshown = undefined;
    this.stepCount++;
    return { type: 'step', step };
  }

  private record({ regions, focus }: Look): void {
    this.lookCount++;
    this.seen.push(...regions);
    this.unshown = { regions: [...(this.unshown?.regions ?? []), ...regions], focus };
  }
}
