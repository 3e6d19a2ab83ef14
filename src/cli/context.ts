import type { Engine } from '../worker/engine';
import type { StatusLine } from './terminal';

/** What every command works with. */
export interface CommandContext {
  engine: Engine;
  status: StatusLine;
  /** Aborted by Ctrl-C. */
  stop: AbortSignal;
}
