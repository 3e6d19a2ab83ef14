import type { Sequence, Token, Turn, VisionModel } from '../models/seam';
import { Chain } from './chain';

const CLOSING_DELIMITER = 1;
/** Each holds a cache, and a search opens hundreds of conversations. */
const MAX_SAVED = 8;

/** Carries a conversation's start, up to the end of its images, from one question to the next. */
export interface Bookmark {
  place?: { sequence: Sequence; readMs: number };
}

const isCell = (token: Token): boolean => typeof token !== 'number';

/**
 * Opens conversations without reading twice what they share. It keeps a fork after each conversation's last image and
 * at its end, so a method can simply state the conversation that it wants.
 */
export class Prefixes implements Disposable {
  /** What it took an earlier question to read the start that this one took over. */
  reusedMs = 0;
  /** The most recently used is last. */
  private readonly saved: Chain[] = [];
  private readonly live = new Set<Chain>();
  private readonly inherited: { chain: Chain; readMs: number } | undefined;

  constructor(
    private readonly model: VisionModel,
    private readonly stop: AbortSignal,
    /** Dropped once it holds this question's overviews, so that no close-up takes their place. */
    private bookmark?: Bookmark,
  ) {
    if (!bookmark?.place) return;
    this.inherited = { chain: this.chainOn(bookmark.place.sequence.fork(stop)), readMs: bookmark.place.readMs };
    this.saved.push(this.inherited.chain);
  }

  async open(turns: Turn[]): Promise<Chain> {
    const tokens = this.model.prompt(turns);
    const prefix = this.longestPrefixOf(tokens);
    const chain = prefix?.fork() ?? this.chainOn(this.model.start(this.stop));
    if (prefix) this.saved.push(...this.saved.splice(this.saved.indexOf(prefix), 1));
    if (prefix && prefix === this.inherited?.chain) [this.reusedMs, this.bookmark] = [this.inherited.readMs, undefined];
    const afterImages = tokens.findLastIndex(isCell) + 1 + CLOSING_DELIMITER;
    for (const end of [afterImages, tokens.length]) {
      if (end > chain.tokens.length) await this.readAndSave(chain, tokens.slice(chain.tokens.length, end));
    }
    for (const stale of this.saved.splice(0, this.saved.length - MAX_SAVED)) stale[Symbol.dispose]();
    return chain;
  }

  [Symbol.dispose](): void {
    for (const chain of this.live) chain[Symbol.dispose]();
  }

  private async readAndSave(chain: Chain, tokens: Token[]): Promise<void> {
    const holdsFirstImages = !chain.tokens.some(isCell) && tokens.some(isCell);
    const started = performance.now();
    await chain.appendTokens(tokens);
    this.saved.push(chain.fork());
    if (!this.bookmark || !holdsFirstImages) return;
    this.bookmark.place?.sequence[Symbol.dispose]();
    this.bookmark.place = { sequence: chain.sequence.fork(), readMs: performance.now() - started };
    this.bookmark = undefined;
  }

  private longestPrefixOf(tokens: Token[]): Chain | undefined {
    return this.saved
      .filter((chain) => chain.tokens.every((token, place) => token === tokens[place]))
      .sort((a, b) => b.tokens.length - a.tokens.length)[0];
  }

  /** It predicts nothing until something is appended. */
  private chainOn(sequence: Sequence): Chain {
    const nothing = new Float32Array();
    return new Chain(
      this.model,
      sequence,
      { best: 0, attention: nothing, logits: () => Promise.resolve(nothing) },
      this.live,
    );
  }
}
