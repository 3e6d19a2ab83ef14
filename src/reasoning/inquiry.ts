import type { Box } from '../image/box';
import type { Content, Detail, Turn, View, VisionModel } from '../models/seam';
import { type Random, seededRandom, seedFor } from '../random';
import type { Chain } from './chain';
import type { ReasoningOptions } from './options';
import { Prefixes } from './prefixes';
import type { Scene } from './scene';

export interface Question {
  text: string;
  scenes: Scene[];
}

export const user = (...content: Content[]): Turn => ({ role: 'user', content });
export const assistant = (...content: Content[]): Turn => ({ role: 'assistant', content });

/** One question being put to one model: what every method starts from. */
export class Inquiry implements Disposable {
  readonly random: Random;
  /** One for each image. */
  overviews: View[] = [];
  private readonly prefixes: Prefixes;

  constructor(
    readonly model: VisionModel,
    readonly question: Question,
    readonly options: ReasoningOptions,
    private readonly stop: AbortSignal,
  ) {
    this.prefixes = new Prefixes(model, stop);
    const { width, height } = question.scenes[0].picture;
    this.random = seededRandom(seedFor(options.seed, `${width} ${height} ${question.text}`));
  }

  async readImages(): Promise<void> {
    for (const scene of this.question.scenes)
      this.overviews.push(await this.see(scene, scene.bounds, this.options.detail));
  }

  async see(scene: Scene, box: Box, detail: Detail = 'auto'): Promise<View> {
    return (await scene.encode(this.model, box, detail, this.stop)).view;
  }

  open(...turns: Turn[]): Promise<Chain> {
    return this.prefixes.open(turns);
  }

  [Symbol.dispose](): void {
    this.prefixes[Symbol.dispose]();
  }
}
