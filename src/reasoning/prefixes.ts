import type { Token, Turn, VisionModel } from '../models/seam';
import { Chain } from './chain';

/**
 * Opens conversations without reading twice what they share. It keeps a fork after each conversation's last image and
 * at its end, so a method can simply state the conversation that it wants.
 */
export class Prefixes implements Disposable {
  private readonly saved: Chain[] = [];
  private readonly live = new Set<Chain>();

  constructor(
    private readonly model: VisionModel,
    private readonly stop: AbortSignal,
  ) {}

  async open(turns: Turn[]): Promise<Chain> {
    const tokens = this.model.prompt(turns);
    const chain = this.longestPrefixOf(tokens)?.fork() ?? this.emptyChain();
    for (const end of [tokens.findLastIndex((token) => typeof token !== 'number') + 1, tokens.length]) {
      if (end <= chain.tokens.length) continue;
      await chain.appendTokens(tokens.slice(chain.tokens.length, end));
      this.saved.push(chain.fork());
    }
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
