import type { Box } from '../image/box';
import type { ImageFile } from '../image/file';
import type { Progress } from '../progress';
import type { MethodName } from '../reasoning/options';
import type { Correction } from '../reasoning/question';
import type { Region } from '../trace';
import type { Consent } from '../worker/fetching';
import type { Attempt, Conversation } from './conversation';
import type { HistoryEntry } from './history';

/** What the running attempt is doing. */
export type Activity = { attempt: string } & (
  ({ kind: 'consent' } & Consent) | { kind: 'preparing'; progress: Progress } | { kind: 'answering' }
);

/** All that a view shows. The host keeps it, because a hidden view is destroyed. */
export interface PanelState {
  conversation: Conversation;
  activity?: Activity;
  isOpening: boolean;
  /** About no question in particular. */
  banner?: { kind: 'error' | 'notice'; text: string };
}

/** The settings that the panel shows. */
export const PICKED_SETTINGS = ['method', 'search', 'model', 'patchCount', 'signalToken'] as const;
export type PickedSetting = (typeof PICKED_SETTINGS)[number];
export type Picks = Record<PickedSetting, string>;

export type ToView =
  | { type: 'state'; state: PanelState }
  /** The part of the state that changes at each token. */
  | { type: 'progress'; attempt: Attempt; activity: Activity }
  /** A data URL of a whole image, reduced, or of a part of it in detail. */
  | { type: 'picture'; hash: string; box?: Box; url: string }
  | { type: 'picks'; picks: Picks }
  | { type: 'history'; entries: HistoryEntry[] }
  | { type: 'showHistory' }
  | { type: 'focus'; draft?: string };

export type FromView =
  | { type: 'ready' }
  | { type: 'picture'; hash: string; box?: Box }
  | { type: 'addFiles'; files: ImageFile[] }
  | { type: 'addUris'; uris: string[] }
  | { type: 'removeImage'; index: number }
  /** A question is on its way. */
  | { type: 'typing'; region?: Region }
  | { type: 'ask'; question: string; region?: Region; replacing?: string }
  | { type: 'retry'; attempt: string; detail?: 'full' }
  | { type: 'compare'; attempt: string; method: MethodName }
  | { type: 'correct'; attempt: string; correction: Correction }
  | { type: 'copy'; attempt: string }
  /** Without an attempt, the one that is running. */
  | { type: 'stop'; attempt?: string }
  | { type: 'pick'; setting: PickedSetting; value: string }
  | { type: 'search'; query: string }
  | { type: 'reopen'; id: string }
  | { type: 'delete'; id: string; query: string }
  | { type: 'refuse'; reason: string }
  | { type: 'download' | 'chooseImages' | 'chooseModel' | 'sample' | 'dismiss' };
