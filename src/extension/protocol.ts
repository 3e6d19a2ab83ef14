import type { Progress } from '../progress';
import type { Trace } from '../trace';
import type { ImageInfo } from '../worker/protocol';

export type Activity =
  | { kind: 'idle'; notice?: string }
  | { kind: 'opening' }
  | { kind: 'consent'; model: string; bytes: number; licence: string }
  | { kind: 'preparing'; progress: Progress }
  | { kind: 'answering' }
  | { kind: 'failed'; message: string };

/** All that the view shows. The host keeps it, because a hidden view is destroyed. */
export interface PanelState {
  image?: ImageInfo;
  question?: string;
  trace?: Trace;
  activity: Activity;
}

/** The settings that have a picker in the panel. */
export const PICKED_SETTINGS = ['method', 'search'] as const;
export type PickedSetting = (typeof PICKED_SETTINGS)[number];

export type ToView =
  | { type: 'state'; state: PanelState }
  /** Apart from the state, which is sent at each token. */
  | { type: 'picture'; image: ImageInfo; url: string }
  | { type: 'picks'; picks: Record<PickedSetting, string> }
  | { type: 'focus' };

export type FromView =
  | { type: 'ready' }
  | { type: 'ask'; question: string; detail?: 'full' }
  | { type: 'download' }
  | { type: 'stop' }
  | { type: 'pick'; setting: PickedSetting; value: string }
  | { type: 'choose' };

export const isBusy = ({ kind }: Activity): boolean =>
  kind === 'consent' || kind === 'preparing' || kind === 'answering';
