import type { HistoryEntry } from '../../src/panel/history';
import { html, type Html } from '../html';
import { iconButton, textField } from './controls';
import { type Actions, announce, byId, dataAround, redraw } from './dom';
import { send } from './host';

export const historyMarkup = html`<dialog id="history" aria-label="History">
  <div class="history-bar">${textField('query', 'Search history')}${iconButton('closeHistory', 'close', 'Close')}</div>
  <div id="entries"></div>
</dialog>`;

const dialog = () => document.getElementById('history') as HTMLDialogElement;
const search = () => send({ type: 'search', query: byId('query').value });

export const isHistoryOpen = (): boolean => dialog().open;
export const closeHistory = (): void => dialog().close();
export const watchHistory = (): void => byId('query').addEventListener('input', search);

export function openHistory(): void {
  byId('query').value = '';
  dialog().showModal();
  byId('query').focus();
  search();
}

export function showEntries(entries: HistoryEntry[]): void {
  const nothing = byId('query').value
    ? 'No conversation matches.'
    : 'Conversations are kept here once you ask something.';
  redraw(
    byId('entries'),
    entries.length > 0 ? html`<ul>${entries.map(renderEntry)}</ul>` : html`<p class="hint">${nothing}</p>`,
  );
  announce(`${entries.length} found`);
}

function renderEntry({ id, title, imageNames, questionCount, updatedAt, isReadable }: HistoryEntry): Html {
  const when = new Date(updatedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const count = questionCount > 1 ? [`${questionCount} questions`] : [];
  return html`<li data-id="${id}">
    <button class="entry" data-action="reopen" ${!isReadable && 'disabled'}>
      <span class="title" dir="auto">${title}</span><span class="aside">${[...imageNames, ...count, when].join(' · ')}</span>
    </button>
    ${iconButton('delete', 'trash', `Delete: ${title}`)}
  </li>`;
}

export const historyActions: Actions = {
  openHistory,
  closeHistory,
  reopen(target) {
    send({ type: 'reopen', id: dataAround(target, 'id') ?? '' });
    closeHistory();
  },
  delete: (target) => send({ type: 'delete', id: dataAround(target, 'id') ?? '', query: byId('query').value }),
};
