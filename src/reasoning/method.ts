import type { Detail, Turn } from '../models/seam';
import type { Finish } from '../trace';
import type { Example } from './example';
import type { Inquiry } from './inquiry';
import type { LookStyle } from './options';
import type { Events } from './rationale';
import type { Redraw } from './scene';

export interface Method {
  /** Yields the steps and the answer, and returns how the answer ended. */
  run: (inquiry: Inquiry) => Events<Finish>;
  /** A demonstration, as this method would have written it. */
  demonstrate: (example: Example) => Turn[];
  /** Absent if the method never looks. */
  look?: LookStyle;
  /** A glance if it is left out, so that the paper's methods are compared on one footing. */
  overview?: Detail;
  /** Changes each picture before the model sees it. */
  redraw?: Redraw;
}
