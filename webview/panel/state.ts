import { newConversation } from '../../src/panel/conversation';
import type { PanelState } from '../../src/panel/protocol';
import type { Region } from '../../src/trace';

export interface StepRef {
  attempt: string;
  step: number;
}

/** The host's state, and what is only this view's own. */
export interface ViewState extends PanelState {
  /** The attempt whose regions the picture shows, and the last of its steps to be pointed at. Otherwise the newest. */
  shown?: { attempt: string; step?: number };
  isLit: boolean;
  showsHeat: boolean;
  /** The box on the picture. */
  selection?: Region;
  /** The step that the next box is for. Otherwise it is for the next question. */
  correcting?: StepRef;
  /** The exchange that the next question replaces. */
  editing?: string;
  /** The attempt under which the other methods are offered. */
  comparing?: string;
}

export const state: ViewState = { conversation: newConversation(), isOpening: false, isLit: false, showsHeat: false };

const changes = new EventTarget();

export function change(part: Partial<ViewState>): void {
  Object.assign(state, part);
  changes.dispatchEvent(new Event('change'));
}

export const onChange = (listener: () => void): void => changes.addEventListener('change', listener);

export const litStepOf = (attempt?: string): number | undefined =>
  state.isLit && state.shown?.attempt === attempt ? state.shown?.step : undefined;
