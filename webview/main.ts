import morphdom from 'morphdom';
import {
  type FromView,
  isBusy,
  type PanelState,
  PICKED_SETTINGS,
  type PickedSetting,
  type ToView,
} from '../src/extension/protocol';
import { METHOD_NAMES, SEARCH_NAMES } from '../src/reasoning/options';
import { button, dropdown, isControl, registerControls, textArea } from './controls';
import { html } from './html';
import { pictureOf, renderPanel } from './panel';
import { renderPictureData } from './picture';

declare function acquireVsCodeApi(): {
  postMessage(message: FromView): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

/** Nearer to the bottom than this, the view follows the text as it streams. */
const FOLLOW_PIXELS = 40;

const host = acquireVsCodeApi();
registerControls();
document.body.innerHTML = html`<div id="pictures"></div>
  <main id="content"></main>
  <div id="composer" hidden>
    ${textArea('question', 'Ask about this image')}
    <div class="buttons">
      ${dropdown('method', 'Method', METHOD_NAMES)}${dropdown('search', 'Search', SEARCH_NAMES)}
      ${button('stop', 'Stop', 'secondary')}${button('ask', 'Ask')}
    </div>
  </div>`.source;

const byId = (id: string) => document.getElementById(id) as HTMLElement & { value: string };
const questionBox = byId('question');
let state: PanelState = { activity: { kind: 'idle' } };

function show(next: PanelState): void {
  const content = byId('content');
  const isFollowing = content.scrollHeight - content.scrollTop - content.clientHeight < FOLLOW_PIXELS;
  const wasBusy = isBusy(state.activity);
  state = next;
  morphdom(content, html`<main>${renderPanel(state)}</main>`.source, {
    childrenOnly: true,
    onBeforeElUpdated: (element, next) => {
      // What the reader has unfolded stays so.
      if (element instanceof HTMLDetailsElement) next.toggleAttribute('open', element.open);
      return !isControl(element);
    },
  });
  if (isFollowing && wasBusy) content.scrollTop = content.scrollHeight;
  byId('composer').hidden = !state.image;
  byId('stop').hidden = !isBusy(state.activity);
  byId('ask').hidden = isBusy(state.activity);
  // A question that got no answer comes back to the box, so that it need not be typed again.
  if (wasBusy && !isBusy(state.activity) && !state.trace?.finish && !questionBox.value) setDraft(state.question ?? '');
}

function showPicks(picks: Record<PickedSetting, string>): void {
  // A dropdown takes no value until it has found its options, which it does in the next frame.
  requestAnimationFrame(() => {
    for (const setting of PICKED_SETTINGS) byId(setting).value = picks[setting];
    byId('search').hidden = picks.method !== 'staged';
  });
}

function setDraft(draft: string): void {
  questionBox.value = draft;
  host.setState({ draft });
}

function ask(): void {
  if (isBusy(state.activity)) return;
  host.postMessage({ type: 'ask', question: questionBox.value });
  setDraft('');
}

const stop = () => host.postMessage({ type: 'stop' });
const actions: Record<string, (() => void) | undefined> = {
  ask,
  stop,
  cancel: stop,
  reread: () => host.postMessage({ type: 'ask', question: state.question ?? '', detail: 'full' }),
  download: () => host.postMessage({ type: 'download' }),
  choose: () => host.postMessage({ type: 'choose' }),
};

document.addEventListener('click', ({ target }) => {
  actions[(target as Element).closest<HTMLElement>('[data-action]')?.dataset.action ?? '']?.();
});
document.addEventListener('keydown', ({ key }) => key === 'Escape' && stop());
questionBox.addEventListener('input', () => host.setState({ draft: questionBox.value }));
questionBox.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  ask();
});
for (const setting of PICKED_SETTINGS) {
  byId(setting).addEventListener('change', () =>
    host.postMessage({ type: 'pick', setting, value: byId(setting).value }),
  );
}
window.addEventListener('message', ({ data: message }: MessageEvent<ToView>) => {
  if (message.type === 'state') show(message.state);
  else if (message.type === 'picks') showPicks(message.picks);
  else if (message.type === 'focus') questionBox.focus();
  else if (message.type === 'picture') {
    byId('pictures').innerHTML = renderPictureData([{ ...pictureOf(message.image), url: message.url }]).source;
  }
});

setDraft(host.getState()?.draft ?? '');
host.postMessage({ type: 'ready' });
