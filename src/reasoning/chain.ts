import type { Content, Prediction, Sequence, Token, VisionModel } from '../models/seam';
import { drain } from './generators';
import { argMax, chanceOf, meanOf, type Sampler, softmax } from './sampling';
import { completesSignal, endsInLoop, findCloser, startsNewSentence } from './stopping';

/** A signal sooner than this is passed over: frequent insertions ruin the text. */
export const MIN_STEP_TOKENS = 8;

export interface Writing {
  maxTokens: number;
  signal?: string;
  /** From this many tokens on, the end of a sentence counts as a signal. */
  sentenceEndAfter?: number;
  /** Texts that end the passage at once, and are no part of it. */
  closers?: string[];
  /** The turn may not end before something is said. */
  mustSpeak?: boolean;
  /** With `mustSpeak`, nor may it start with a token that matches this. */
  barredStart?: RegExp;
  sample?: Sampler;
  /** Another view of the same task, which has an equal say in each token and is written on too. */
  partner?: Chain;
  /** How many of the first tokens count towards the passage's confidence. Each costs a pass over the vocabulary. */
  weighedTokens?: number;
}

export interface Passage {
  text: string;
  tokenCount: number;
  end: 'signal' | 'closer' | 'turn' | 'length' | 'loop';
  /** The lowest probability that a weighed token with a letter or digit in it had. */
  confidence: number;
  /** What was written from the closer on. */
  closer: string;
  /** What was in the sequence before the passage. Both kinds of attention are over these, up to the last visual one. */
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
    readonly sequence: Sequence,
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
  async chances(texts: string[]): Promise<number[]> {
    const logits = await this.prediction.logits();
    return softmax(texts.map((text) => logits[this.model.encode([text])[0] as number]));
  }

  /** Yields text as it is written. The token that ends the turn is not appended, so the chain can go on. */
  async *write(writing: Writing): AsyncGenerator<string, Passage> {
    const { signal, closers = [], partner, weighedTokens = 0 } = writing;
    const context = [...this.tokens];
    const limit = Math.min(writing.maxTokens, this.model.contextLength - context.length);
    const attentionSum = new Float32Array(this.prediction.attention.length);
    const decoder = new StreamDecoder(this.model);
    let [text, shown, tokenCount, rows, confidence] = ['', 0, 0, 0, 1];
    let end: Passage['end'] | undefined;
    while (!end) {
      const { attention } = this.prediction;
      for (let place = 0; place < attention.length; place++) attentionSum[place] += attention[place];
      rows++;
      const prediction = partner ? await this.predictionWith(partner) : this.prediction;
      const id = await this.choose(prediction, writing, !text.trim());
      const added = decoder.add(id);
      if (this.model.endsTurn(id)) end = 'turn';
      else if (tokenCount >= limit) end = 'length';
      else if (tokenCount >= (writing.sentenceEndAfter ?? Infinity) && startsNewSentence(text, added)) end = 'signal';
      if (end) break;

      tokenCount++;
      if (tokenCount <= weighedTokens && /[\p{L}\p{N}]/u.test(added))
        confidence = Math.min(confidence, chanceOf(id, await prediction.logits()));
      if (signal && tokenCount >= MIN_STEP_TOKENS && completesSignal(text, added, signal)) end = 'signal';
      text += added;
      this.said += added;
      if (endsInLoop(this.said)) end = 'loop';
      const closer = findCloser(text, closers);
      if (closer.isWhole) end = 'closer';
      if (closer.at > shown) yield text.slice(shown, (shown = closer.at));
      await this.appendTokens([id]);
      await partner?.appendTokens([id]);
    }
    if (end !== 'closer' && shown < text.length) yield text.slice(shown, (shown = text.length));
    const attention = {
      context,
      meanAttention: attentionSum.map((sum) => sum / rows),
      lastAttention: this.prediction.attention,
    };
    return { text: text.slice(0, shown), closer: text.slice(shown), tokenCount, end, confidence, ...attention };
  }

  /** Writes on a fork, leaving this chain as it was. */
  async draft(writing: Writing): Promise<Passage> {
    using fork = this.fork();
    return await drain(fork.write(writing));
  }

  [Symbol.dispose](): void {
    if (this.live.delete(this)) this.sequence[Symbol.dispose]();
  }

  /** The partner may mend a word, but may not start a new one when this chain has finished. */
  private async predictionWith(partner: Chain): Promise<Prediction> {
    const own = this.prediction;
    const logits = meanOf(await own.logits(), await partner.prediction.logits());
    const best = argMax(logits);
    const ramblesOn = this.model.endsTurn(own.best) && /^\s/.test(this.model.decode([best]));
    return ramblesOn ? own : { ...own, best, logits: () => Promise.resolve(logits) };
  }

  /** Without a sampler the likeliest token is taken, which needs no logits. */
  private async choose(prediction: Prediction, writing: Writing, isStart: boolean): Promise<number> {
    const { sample, mustSpeak, barredStart } = writing;
    const isBarred = (id: number) => this.model.endsTurn(id) || barredStart?.test(this.model.decode([id]));
    let id = sample ? sample(await prediction.logits()) : prediction.best;
    if (!mustSpeak || !isStart || !isBarred(id)) return id;
    const logits = (await prediction.logits()).map((logit, other) => (this.model.endsTurn(other) ? -Infinity : logit));
    while (isBarred((id = (sample ?? argMax)(logits)))) logits[id] = -Infinity;
    return id;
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
