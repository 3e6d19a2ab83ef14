import type { Token, Turn, VisionModel } from '../models/seam';
import { Chain } from './chain';

const CLOSING_DELIMITER = 1;
/** Each holds a cache, and a search opens hundreds of conversations. */
const MAX_SAVED = 8;

/**
 * Opens conversations without reading twice what they share. It keeps a fork after each conversation's last image and
 * at its end, so a method can simply state the conversation that it wants.
 */
export class Prefixes implements Disposable {
  /** The most recently used is last. */
  private readonly saved: Chain[] = [];
  private readonly live = new Set<Chain>();

  constructor(
    private readonly model: VisionModel,
    private readonly stop: AbortSignal,
  ) {}

  async open(turns: Turn[]): Promise<Chain> {
    const tokens = this.model.prompt(turns);
    const prefix = this.longestPrefixOf(tokens);
    const chain = prefix?.fork() ?? this.emptyChain();
    if (prefix) this.saved.push(...this.saved.splice(this.saved.indexOf(prefix), 1));
    const afterImages = tokens.findLastIndex((token) => typeof token !== 'number') + 1 + CLOSING_DELIMITER;
    for (const end of [afterImages, tokens.length]) {
      if (end <= chain.tokens.length) continue;
      await chain.appendTokens(tokens.slice(chain.tokens.length, end));
      this.saved.push(chain.fork());
    }
    for (const stale of this.saved.splice(0, this.saved.length - MAX_SAVED)) stale[Symbol.dispose]();
    return chain;
  }

  [Symbol.dispose](): void {
    for (const chain of this.live) chain[Symbol.dispose]();
  }

  private longestPrefixOf(tokens: Token[]): Chain | undefined {
    return this.saved
      .filter((chain) => chain.tokens.every((token, place) => token === tokens[place]))
      .sort((a, b) => b.tokens.length - a.tokens.length)[0];
  }

  private emptyChain(): Chain {
    const nothing = { logits: new Float32Array(), attention: new Float32Array() };
    return new Chain(this.model, this.model.start(this.stop), nothing, this.live);
  }
}
