import { type Attempt, type Exchange, findAttempt, startsWith } from '../../src/panel/conversation';
import { describeProgress, formatBytes } from '../../src/progress';
import { METHOD_NAMES } from '../../src/reasoning/options';
import { shouldOfferFullDetail } from '../../src/trace';
import { html, type Html } from '../html';
import { pictureOf, renderPicture } from '../picture';
import { renderQuestion, renderReasoning } from '../trace';
import { button, icon, iconButton } from './controls';
import { type Actions, announce, byId, dataAround } from './dom';
import { send } from './host';
import { change, litStepOf, state } from './state';

export function renderExchange(exchange: Exchange): Html {
  const { id, question, images, region, attempts } = exchange;
  return html`<div class="asking" data-exchange="${id}">
      <div>${renderQuestion(question, images.map(pictureOf), region)}</div>
      ${iconButton('edit', 'edit', 'Edit and Resend')}
    </div>
    <div class="columns">${attempts.map((attempt) => renderAttempt(exchange, attempt))}</div>`;
}

function renderAttempt({ images, attempts }: Exchange, attempt: Attempt): Html {
  const { id, trace, settings } = attempt;
  const pictures = images.map(pictureOf);
  const isOnStage = startsWith(state.conversation.images, images);
  const litStep = litStepOf(id);
  const mayCorrect = isOnStage && attempt.state !== 'open';
  const controls = {
    litStep,
    forStep: () =>
      html`${mayCorrect && html`<button class="link correct" data-action="correct">${icon('target')}Look Here Instead</button>`}`,
    offer: html`${trace && shouldOfferFullDetail(trace) && html`<div class="buttons">${button('reread', 'Read the Whole Image Closely', 'secondary', `reread-${id}`)}</div>`}`,
  };
  return html`<div class="attempt" data-attempt="${id}">
    <div>${attempts.length > 1 && html`<h3 class="method">${settings?.method}</h3>`}</div>
    <div>${!isOnStage && pictures.map((picture, index) => renderPicture(picture, index, trace?.steps ?? [], { litStep }))}</div>
    <div>${trace && renderReasoning(trace, pictures, controls)}</div>
    <div>${attempt.state === 'open' ? renderActivity(attempt) : renderEnding(attempt)}</div>
  </div>`;
}

function renderEnding({ id, state: ending, error, trace, settings }: Attempt): Html {
  const isComparing = state.comparing === id;
  const methods = METHOD_NAMES.filter((method) => method !== settings?.method).map(
    (method) => html`<button class="chip" data-action="compareWith" data-method="${method}">${method}</button>`,
  );
  const isFirst = findAttempt(state.conversation, id)?.[0].attempts[0].id === id;
  return html`<div>
      ${ending === 'failed' && html`<p class="error" role="alert">${error}</p>`}
      ${ending === 'cancelled' && html`<p class="notice">Cancelled.</p>`}
    </div>
    <div class="actions">
      ${trace?.answer && iconButton('copy', 'copy', 'Copy the Answer')}${iconButton('retry', 'refresh', 'Retry')}
      ${trace && isFirst && iconButton('compare', 'split-horizontal', 'Compare with Another Method', html`aria-expanded="${String(isComparing)}"`)}
    </div>
    ${isComparing && html`<div class="buttons" role="group" aria-label="Compare with">${methods}</div>`}`;
}

function renderActivity({ id, trace }: Attempt): Html {
  const { activity } = state;
  if (activity?.attempt !== id) {
    return html`<p class="activity waiting">Waiting for its turn… ${iconButton('stop', 'close', 'Cancel This Question')}</p>`;
  }
  switch (activity.kind) {
    case 'preparing':
      return renderWaiting(describeProgress(activity.progress), activity.progress.fraction);
    case 'answering':
      return renderWaiting(trace?.steps.length || trace?.answer ? 'Reasoning…' : 'Looking at the image…');
    case 'consent':
      return html`<div class="consent" role="alert">
        <p>
          To answer, ICoT needs the model <b>${activity.model}</b> (${activity.licence}). It is a one-time download of
          <b>${formatBytes(activity.bytes)}</b> from Hugging Face. Your images stay on this machine.
        </p>
        <div class="buttons">${button('download', 'Download', 'primary')}${button('stop', 'Not Now', 'secondary', 'cancel')}</div>
      </div>`;
  }
}

export function renderWaiting(label: string, fraction?: number): Html {
  const value = fraction !== undefined && html`value="${fraction}"`;
  return html`<div class="activity"><p>${label}</p><progress aria-label="${label}" ${value}></progress></div>`;
}

const attemptOf = (target: Element) => dataAround(target, 'attempt') ?? '';

/** The button that has the focus is about to go. */
function sendAndRefocus(...message: Parameters<typeof send>): void {
  send(...message);
  byId('question').focus();
}

export const transcriptActions: Actions = {
  download: () => sendAndRefocus({ type: 'download' }),
  stop: (target) => sendAndRefocus({ type: 'stop', attempt: dataAround(target, 'attempt') }),
  retry: (target) => sendAndRefocus({ type: 'retry', attempt: attemptOf(target) }),
  reread: (target) => sendAndRefocus({ type: 'retry', attempt: attemptOf(target), detail: 'full' }),
  compare: (target) => change({ comparing: state.comparing === attemptOf(target) ? undefined : attemptOf(target) }),
  compareWith(target) {
    const method = METHOD_NAMES.find((name) => name === dataAround(target, 'method'));
    if (method) sendAndRefocus({ type: 'compare', attempt: attemptOf(target), method });
    change({ comparing: undefined });
  },
  copy(target) {
    send({ type: 'copy', attempt: attemptOf(target) });
    announce('Copied.');
    target.firstElementChild?.classList.replace('codicon-copy', 'codicon-check');
    setTimeout(() => target.firstElementChild?.classList.replace('codicon-check', 'codicon-copy'), 1500);
  },
};
