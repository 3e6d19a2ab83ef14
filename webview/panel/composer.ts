import { startsWith } from '../../src/panel/conversation';
import { PICKED_SETTINGS, type Picks } from '../../src/panel/protocol';
import { METHOD_NAMES, SEARCH_NAMES } from '../../src/reasoning/options';
import { describeRegion } from '../../src/trace';
import { html, type Html } from '../html';
import { button, dropdown, iconButton, innerTextArea, textArea, textField } from './controls';
import { type Actions, byId, dataAround, redraw } from './dom';
import { host, send } from './host';
import { change, state } from './state';

const FIELDS = PICKED_SETTINGS.filter((setting) => setting !== 'model');
const MAX_ROWS = 8;

export const composerMarkup = html`<section id="composer" aria-label="Ask" hidden>
  <div id="chips"></div>
  ${textArea('question', 'Ask about this image')}
  <div class="buttons">
    ${iconButton('chooseImages', 'attach', 'Add Images…')}
    ${dropdown('method', 'Method', METHOD_NAMES)}${dropdown('search', 'Search', SEARCH_NAMES)}
    <span class="send">${button('stop', 'Stop', 'secondary')}${button('ask', 'Ask', 'primary')}</span>
  </div>
  <details id="tuning">
    <summary id="tuning-summary"></summary>
    <div class="fields">
      ${textField('patchCount', 'Patch count')}${textField('signalToken', 'Signal token')}
      ${button('chooseModel', 'Choose Model…', 'secondary')}
    </div>
  </details>
</section>`;

let picks: Picks | undefined;
/** How many questions back the box shows. */
let recalled = 0;
let hasWarnedHost = false;

export function drawComposer(): void {
  const { conversation, selection, correcting, editing, activity } = state;
  const chip = (text: string, action: string, label: string): Html =>
    html`<span class="chip"><span>${text}</span>${iconButton(action, 'close', label)}</span>`;
  byId('composer').hidden = conversation.images.length === 0;
  byId('stop').hidden = !activity;
  redraw(
    byId('chips'),
    html`${editing && chip('Editing a question', 'cancelEdit', 'Cancel the Edit')}${selection && !correcting && chip(describeRegion(selection, conversation.images), 'deselect', 'Ask About the Whole Image')}`,
  );
}

export function showPicks(next: Picks): void {
  const changed = FIELDS.filter(
    (setting) => next[setting] !== picks?.[setting] || byId(setting) !== document.activeElement,
  );
  picks = next;
  const model = next.model.replace(/^.*[/\\](?=.)|-Instruct$/g, '');
  byId('tuning-summary').textContent =
    `${model === 'auto' ? 'Model auto' : model} · patches ${next.patchCount} · signal ${next.signalToken}`;
  // A dropdown takes no value until it has found its options, which it does in the next frame.
  requestAnimationFrame(() => {
    for (const setting of changed) byId(setting).value = next[setting];
    byId('search').hidden = next.method !== 'staged';
  });
}

export function setDraft(draft: string): void {
  if (byId('question').value !== draft) byId('question').value = draft;
  byId('question').setAttribute('rows', String(Math.min(MAX_ROWS, Math.max(2, draft.split('\n').length))));
  host.setState({ draft });
}

function ask(): void {
  const { selection, correcting, editing } = state;
  send({
    type: 'ask',
    question: byId('question').value,
    region: correcting ? undefined : selection,
    replacing: editing,
  });
  [recalled, hasWarnedHost] = [0, false];
  setDraft('');
  change({ selection: undefined, correcting: undefined, editing: undefined, shown: undefined });
  byId('content').scrollTop = byId('content').scrollHeight;
}

/** Only an empty box, or one that holds a recalled question unchanged, so that nothing typed is lost. */
function recall(further: number): boolean {
  const questions = ['', ...state.conversation.exchanges.map(({ question }) => question).reverse()];
  const { value = '', selectionStart = 0 } = innerTextArea(byId('question')) ?? {};
  if (!value) recalled = 0;
  const linesToPass = further > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart);
  if (value !== questions[recalled] || linesToPass.includes('\n') || !(recalled + further in questions)) return false;
  setDraft(questions[(recalled += further)]);
  return true;
}

export function watchComposer(): void {
  const box = byId('question');
  setDraft(host.getState()?.draft ?? '');
  box.addEventListener('input', () => {
    setDraft(box.value);
    if (!hasWarnedHost) send({ type: 'typing', region: state.selection });
    hasWarnedHost = true;
  });
  box.addEventListener('keydown', (event) => {
    if (event.shiftKey || event.isComposing) return;
    const further = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === 'Enter') ask();
    if (event.key === 'Enter' || (further && recall(further))) event.preventDefault();
  });
  for (const setting of FIELDS) {
    byId(setting).addEventListener('change', () => send({ type: 'pick', setting, value: byId(setting).value }));
  }
}

export function cancelEdit(): void {
  change({ editing: undefined });
  byId('question').focus();
}

export const composerActions: Actions = {
  ask,
  cancelEdit,
  edit(target) {
    const { exchanges, images } = state.conversation;
    const exchange = exchanges.find(({ id }) => id === dataAround(target, 'exchange'));
    if (!exchange) return;
    const selection = startsWith(images, exchange.images) ? exchange.region : undefined;
    change({ editing: exchange.id, selection, correcting: undefined });
    setDraft(exchange.question);
    byId('question').focus();
  },
};
