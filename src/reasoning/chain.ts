import type { Content, Prediction, Sequence, Token, VisionModel } from '../models/seam';
import { argMax, type Sampler } from './sampling';
import { completesSignal, endsInLoop } from './stopping';

/** A signal sooner than this is passed over: frequent insertions ruin the text. */
export const MIN_STEP_TOKENS = 8;

export interface Writing {
  maxTokens: number;
  signal?: string;
  /** The turn may not end before something is said. */
  mustSpeak?: boolean;
  sample?: Sampler;
}

export interface Passage {
  text: string;
  tokenCount: number;
  end: 'signal' | 'turn' | 'length' | 'loop';
  /** What was in the sequence before the passage. Both kinds of attention are over these. */
  context: readonly Token[];
  /** The mean over the tokens that chose the passage's. */
  meanAttention: Float32Array;
  /** That of its last token, which is the signal if one came. */
  lastAttention: Float32Array;
}

/** A sequence that the model is writing on. */
export class Chain implements Disposable {
  constructor(
    private readonly model: VisionModel,
    private readonly sequence: Sequence,
    public prediction: Prediction,
    /** Frees whatever chains are left when the question ends. */
    private readonly live: Set<Chain>,
    /** What the model has said in this turn, to find loops in. */
    public said = '',
  ) {
    live.add(this);
  }

  get tokens(): readonly Token[] {
    return this.sequence.tokens;
  }

  fork(): Chain {
    return new Chain(this.model, this.sequence.fork(), this.prediction, this.live, this.said);
  }

  async append(content: Content[]): Promise<void> {
    await this.appendTokens(this.model.encode(content));
  }

  async appendTokens(tokens: Token[]): Promise<void> {
    if (tokens.length > 0) this.prediction = await this.sequence.append(tokens);
  }

  /** Yields text as it is written. The token that ends the turn is not appended, so the chain can go on. */
  async *write({ maxTokens, signal, mustSpeak, sample = argMax }: Writing): AsyncGenerator<string, Passage> {
    const context = [...this.tokens];
    const limit = Math.min(maxTokens, this.model.contextLength - context.length);
    const attentionSum = new Float32Array(context.length);
    let [text, tokenCount, rows] = ['', 0, 0];
    let unfinished: number[] = [];
    let end: Passage['end'] | undefined;
    while (!end) {
      const { attention } = this.prediction;
      for (let place = 0; place < context.length; place++) attentionSum[place] += attention[place];
      rows++;
      const id = this.choose(sample, mustSpeak === true && !text.trim());
      if (this.model.endsTurn(id)) end = 'turn';
      else if (tokenCount >= limit) end = 'length';
      else {
        tokenCount++;
        // A character may take several tokens, and is shown only when it is whole.
        const decoded = this.model.decode([...unfinished, id]);
        const isWhole = !decoded.endsWith('\uFFFD') || unfinished.length >= 3;
        unfinished = isWhole ? [] : [...unfinished, id];
        const added = isWhole ? decoded : '';
        if (signal && tokenCount >= MIN_STEP_TOKENS && completesSignal(text, added, signal)) end = 'signal';
        text += added;
        this.said += added;
        if (endsInLoop(this.said)) end = 'loop';
        if (added) yield added;
        await this.appendTokens([id]);
      }
    }
    const meanAttention = attentionSum.map((sum) => sum / rows);
    return { text, tokenCount, end, context, meanAttention, lastAttention: this.prediction.attention };
  }

  /** Writes on a fork, leaving this chain as it was. */
  async draft(writing: Writing): Promise<Passage> {
    using fork = this.fork();
    return await drain(fork.write(writing));
  }

  [Symbol.dispose](): void {
    if (this.live.delete(this)) this.sequence[Symbol.dispose]();
  }

  private choose(sample: Sampler, mustSpeak: boolean): number {
    const { logits } = this.prediction;
    const id = sample(logits);
    if (!mustSpeak || !this.model.endsTurn(id)) return id;
    return sample(logits.map((logit, other) => (this.model.endsTurn(other) ? -Infinity : logit)));
  }
}

export async function drain<Result>(generator: AsyncGenerator<unknown, Result>): Promise<Result> {
  for (;;) {
    const next = await generator.next();
    if (next.done) return next.value;
  }
}
