import type { Box, Grid, Size } from '../image/box';
import type { Picture } from '../image/picture';

/** One visual token, and the pixels that it stands for. */
export interface Cell {
  box: Box;
  /** Its embedding, and then whatever the family adds to it after each of the decoder's first layers. */
  features: Float32Array[];
  /** For a family with positions in two dimensions: where it lies from its image's start, and how far it moves the text on. */
  offset?: { row: number; column: number; advance: number };
  /**
   * Takes the keys and values that an earlier cell has in the cache, instead of computing new ones. With `shift` the
   * keys are turned to their new position. A sequence cannot end in such a cell.
   */
  cached?: { source: Cell; shift: boolean };
}

/** One place in a sequence: a vocabulary id or a visual token. */
export type Token = number | Cell;

/** Text in which special tokens count. Anything that a person or a model wrote is a plain string instead. */
export interface Markup {
  markup: string;
}

/** An encoded image, or some of its cells posing as one. */
export interface Visual {
  /** The cells among the family's image delimiters, as they go into a sequence. */
  fragments: (Markup | Cell)[];
  /** The finest cells, in row-major order. */
  cells: Cell[];
}

/** A part of a picture, encoded. */
export interface View extends Visual {
  /** What the model saw, which is less than was asked for if its family crops. */
  box: Box;
  /** A close-up of another shape would be cropped. */
  needsSquares?: true;
  grid: Grid;
  /** In pixels, as the model got it. */
  size: Size;
  /** How many cells one look takes in, unless the person says otherwise. */
  lookSize: { patches: number; window: number };
}

export type Content = string | Visual;

export interface Turn {
  role: 'user' | 'assistant';
  content: Content[];
}

/**
 * How finely a picture is encoded. A `glance` is the model's smallest view. A `survey` is just fine enough to find
 * small print in a large picture. `full` is every tile, as the model's publisher encodes an image.
 */
export type Detail = 'glance' | 'survey' | 'full';

export interface Prediction {
  /** The likeliest next token. */
  best: number;
  /** From the last token to each place up to the last visual token, averaged over layers and heads. */
  attention: Float32Array;
  /** They stay on the device until asked for, and only while some sequence ends here. */
  logits(): Promise<Float32Array>;
}

export interface Sequence extends Disposable {
  readonly tokens: readonly Token[];
  append(tokens: Token[]): Promise<Prediction>;
  /**
   * Cheap. It is also the only way back, since a model with recurrent state could not be truncated. A fork that serves
   * another question takes that question's `stop`.
   */
  fork(stop?: AbortSignal): Sequence;
}

/** All that a reasoning method knows of a model. The family owns the chat template, image delimiters and positions. */
export interface VisionModel {
  readonly contextLength: number;
  see(picture: Picture, box: Box, detail: Detail, stop: AbortSignal): Promise<View>;
  /** Some of a view's cells, posing as a new image. */
  frame(cells: Cell[]): Visual;
  /** A conversation, ready for the assistant to speak. If its last turn is the assistant's, that turn stays open. */
  prompt(turns: Turn[]): Token[];
  /** Content that continues the open turn. */
  encode(content: Content[]): Token[];
  decode(ids: number[]): string;
  endsTurn(id: number): boolean;
  start(stop: AbortSignal): Sequence;
}
