import type { Content, Prediction, Sequence, Token, VisionModel } from '../models/seam';
import { drain } from './generators';
import { argMax, type Sampler, softmax } from './sampling';
import { completesSignal, endsInLoop, findCloser, startsNewSentence } from './stopping';

/** A signal sooner than this is passed over: frequent insertions ruin the text. */
const MIN_STEP_TOKENS = 8;

export interface Writing {
  maxTokens: number;
  signal?: string;
  /** The end of a sentence counts as a signal. */
  toSentenceEnd?: boolean;
  /** Texts that end the passage at once, and are no part of it. */
  closers?: string[];
  /** The turn may not end before something is said. */
  mustSpeak?: boolean;
  sample?: Sampler;
}

export interface Passage {
  text: string;
  tokenCount: number;
  end: 'signal' | 'closer' | 'turn' | 'length' | 'loop';
  /** What was written from the closer on. */
  closer: string;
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

  /** The next token's probabilities, among the first tokens of these texts. */
  chances(texts: string[]): number[] {
    return softmax(texts.map((text) => this.prediction.logits[this.model.encode([text])[0] as number]));
  }

  /** Yields text as it is written. The token that ends the turn is not appended, so the chain can go on. */
  async *write(writing: Writing): AsyncGenerator<string, Passage> {
    const { signal, closers = [], sample = argMax } = writing;
    const context = [...this.tokens];
    const limit = Math.min(writing.maxTokens, this.model.contextLength - context.length);
    const attentionSum = new Float32Array(context.length);
    const decoder = new StreamDecoder(this.model);
    let [text, shown, tokenCount, rows] = ['', 0, 0, 0];
    let end: Passage['end'] | undefined;
    while (!end) {
      const { attention } = this.prediction;
      for (let place = 0; place < context.length; place++) attentionSum[place] += attention[place];
      rows++;
      const id = this.choose(sample, writing.mustSpeak === true && !text.trim());
      const added = decoder.add(id);
      if (this.model.endsTurn(id)) end = 'turn';
      else if (tokenCount >= limit) end = 'length';
      else if (writing.toSentenceEnd && tokenCount >= MIN_STEP_TOKENS && startsNewSentence(text, added)) end = 'signal';
      if (end) break;

      tokenCount++;
      if (signal && tokenCount >= MIN_STEP_TOKENS && completesSignal(text, added, signal)) end = 'signal';
      text += added;
      this.said += added;
      if (endsInLoop(this.said)) end = 'loop';
      const closer = findCloser(text, closers);
      if (closer.isWhole) end = 'closer';
      if (closer.at > shown) yield text.slice(shown, (shown = closer.at));
      await this.appendTokens([id]);
    }
    if (end !== 'closer' && shown < text.length) yield text.slice(shown, (shown = text.length));
    const attention = {
      context,
      meanAttention: attentionSum.map((sum) => sum / rows),
      lastAttention: this.prediction.attention,
    };
    return { text: text.slice(0, shown), closer: text.slice(shown), tokenCount, end, ...attention };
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

/** A character may take several tokens, and is given out only when it is whole. */
class StreamDecoder {
  private unfinished: number[] = [];

  constructor(private readonly model: VisionModel) {}

  add(id: number): string {
    const text = this.model.decode([...this.unfinished, id]);
    const isWhole = !text.endsWith('\uFFFD') || this.unfinished.length >= 3;
    this.unfinished = isWhole ? [] : [...this.unfinished, id];
    return isWhole ? text : '';
  }
}
