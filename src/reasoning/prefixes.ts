import type { Sequence, Token, Turn, VisionModel } from '../models/seam';
import { Chain } from './chain';

const CLOSING_DELIMITER = 1;
/** Each holds a cache, and a search opens hundreds of conversations. */
const MAX_SAVED = 8;

interface Place {
  sequence: Sequence;
  readMs: number;
}

/** Carries a conversation from one question to the next: up to the end of its first images, and of its last answer. */
export type Bookmark = Partial<Record<'images' | 'history', Place>>;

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
  /** With what each took to read. */
  private readonly inherited = new Map<Chain, number>();
  /** From then on, no close-up may take the place of the overviews in the bookmark. */
  private hasMarkedImages = false;

  constructor(
    private readonly model: VisionModel,
    private readonly stop: AbortSignal,
    private readonly bookmark?: Bookmark,
  ) {
    for (const { sequence, readMs } of Object.values(bookmark ?? {})) {
      this.inherited.set(this.chainOn(sequence.fork(stop)), readMs);
    }
    this.saved.push(...this.inherited.keys());
  }

  /** Reads the turns of earlier questions, and leaves them ready for the next question too. */
  async keep(turns: Turn[]): Promise<void> {
    const started = performance.now();
    using chain = await this.open(turns);
    this.mark('history', chain, this.reusedMs + performance.now() - started);
  }

  async open(turns: Turn[]): Promise<Chain> {
    const tokens = this.model.prompt(turns);
    const prefix = this.longestPrefixOf(tokens);
    const chain = prefix?.fork() ?? this.chainOn(this.model.start(this.stop));
    if (prefix) this.saved.push(...this.saved.splice(this.saved.indexOf(prefix), 1));
    const inheritedMs = prefix && this.inherited.get(prefix);
    if (inheritedMs !== undefined) [this.reusedMs, this.hasMarkedImages] = [Math.max(this.reusedMs, inheritedMs), true];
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
    if (this.hasMarkedImages || !holdsFirstImages) return;
    this.mark('images', chain, performance.now() - started);
    this.hasMarkedImages = true;
  }

  private mark(name: keyof Bookmark, chain: Chain, readMs: number): void {
    if (!this.bookmark) return;
    this.bookmark[name]?.sequence[Symbol.dispose]();
    this.bookmark[name] = { sequence: chain.sequence.fork(), readMs };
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
