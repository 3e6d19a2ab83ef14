import type { FromView } from '../../src/panel/protocol';

declare function acquireVsCodeApi(): {
  postMessage(message: FromView): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

export const host = acquireVsCodeApi();
export const send = (message: FromView): void => host.postMessage(message);
