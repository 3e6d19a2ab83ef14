import type { Box } from '../image/box';
import type { Content, Detail, Turn, View, VisionModel } from '../models/seam';
import { type Random, seededRandom, seedFor } from '../random';
import type { Region } from '../trace';
import type { Chain } from './chain';
import type { LookStyle, ReasoningOptions } from './options';
import { type Bookmark, Prefixes } from './prefixes';
import type { Question } from './question';
import type { Scene } from './scene';

export const user = (...content: Content[]): Turn => ({ role: 'user', content });
export const assistant = (...content: Content[]): Turn => ({ role: 'assistant', content });

/** One question being put to one model: what every method starts from. */
export class Inquiry implements Disposable {
  readonly random: Random;
  /** One for each image. */
  overviews: View[] = [];
  /** A demonstration's turns and then the history, which come before every conversation. */
  private preamble: Turn[] = [];
  /** The turns of earlier questions. */
  private history: Turn[] = [];
  private reusedEncodingMs = 0;
  private readonly prefixes: Prefixes;
  private readonly viewsUsed = new Set<View>();

  constructor(
    readonly model: VisionModel,
    readonly question: Question<Scene>,
    readonly options: ReasoningOptions & LookStyle & { overview: Detail },
    private readonly stop: AbortSignal,
    bookmark?: Bookmark,
  ) {
    this.prefixes = new Prefixes(model, stop, bookmark);
    const pixelSample = question.images.map(({ picture }) => picture.sample(64).join());
    this.random = seededRandom(seedFor(options.seed, [question.text, ...pixelSample].join()));
  }

  /** What it took to encode and read whatever an earlier question had left ready. */
  get reusedMs(): number {
    return this.reusedEncodingMs + this.prefixes.reusedMs;
  }

  /** The last question and answer without their images, for a follow-up to refer to. */
  get lastWords(): Turn[] {
    return this.history
      .slice(-2)
      .map((turn) => ({ ...turn, content: turn.content.filter((part) => typeof part === 'string') }));
  }

  async seeWhole(scenes: Scene[], region?: Region): Promise<View[]> {
    const views: View[] = [];
    for (const [image, scene] of scenes.entries()) {
      views.push(await this.see(scene, image === region?.image ? region.box : scene.bounds, this.options.overview));
    }
    return views;
  }

  async see(scene: Scene, box: Box, detail: Detail = 'glance'): Promise<View> {
    const { view, encodeMs, isReused } = await scene.encode(this.model, box, detail, this.stop);
    if (isReused && !this.viewsUsed.has(view)) this.reusedEncodingMs += encodeMs;
    this.viewsUsed.add(view);
    return view;
  }

  async startWith(demonstration: Turn[], history: Turn[]): Promise<void> {
    [this.preamble, this.history] = [[...demonstration, ...history], history];
    if (history.length > 0) await this.prefixes.keep(this.preamble);
  }

  /** Leaves out an image that an earlier question has shown. */
  open(...turns: Turn[]): Promise<Chain> {
    const shown = new Set(this.history.flatMap(({ content }) => content));
    const isNew = (part: Content) => typeof part === 'string' || !shown.has(part);
    return this.prefixes.open([
      ...this.preamble,
      ...turns.map((turn) => ({ ...turn, content: turn.content.filter(isNew) })),
    ]);
  }

  /** For a task other than answering, in which the demonstration would mislead. */
  openAside(...turns: Turn[]): Promise<Chain> {
    return this.prefixes.open(turns);
  }

  [Symbol.dispose](): void {
    this.prefixes[Symbol.dispose]();
  }
}
