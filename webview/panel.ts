import type { Activity, PanelState } from '../src/extension/protocol';
import { describeProgress, formatBytes } from '../src/progress';
import { shouldOfferFullDetail, type Trace } from '../src/trace';
import type { ImageInfo } from '../src/worker/protocol';
import { button } from './controls';
import { html, type Html } from './html';
import { type PictureRef, renderPicture } from './picture';
import { renderQuestion, renderReasoning } from './trace';

export const pictureOf = (image: ImageInfo): PictureRef => ({ ...image, id: 'picture' });

export function renderPanel({ image, question, trace, activity }: PanelState): Html {
  if (!image) return html`${activity.kind !== 'opening' && renderWelcome()}${renderActivity(activity)}`;
  const picture = pictureOf(image);
  const hasStarted = trace !== undefined && (trace.steps.length > 0 || trace.answer !== '');
  return html`${renderPicture(picture, 0, trace?.steps ?? [])} ${question && renderQuestion(question)}
  ${trace && renderReasoning(trace, [picture], renderOffer(trace))} ${renderActivity(activity, hasStarted)}`;
}

function renderOffer(trace: Trace): Html | undefined {
  if (!shouldOfferFullDetail(trace)) return undefined;
  return html`<div class="offer">${button('reread', 'Read the Whole Image Closely', 'secondary')}</div>`;
}

function renderWelcome(): Html {
  return html`<p class="hint">
      Right-click an image and choose <b>Ask About This Image</b>. A model on this machine answers, and shows each part
      of the picture that it looked at.
    </p>
    ${button('choose', 'Choose an Image…')}`;
}

function renderActivity(activity: Activity, hasStarted = false): Html {
  switch (activity.kind) {
    case 'idle':
      return html`${activity.notice && html`<p class="notice" role="status">${activity.notice}</p>`}`;
    case 'opening':
      return renderWaiting('Opening the image…');
    case 'preparing':
      return renderWaiting(describeProgress(activity.progress), activity.progress.fraction);
    case 'answering':
      return renderWaiting(hasStarted ? 'Reasoning…' : 'Looking at the image…');
    case 'failed':
      return html`<p class="error" role="alert">${activity.message}</p>`;
    case 'consent':
      return html`<div class="consent" role="alert">
        <p>
          To answer, ICoT needs the model <b>${activity.model}</b> (${activity.licence}). It is a one-time download of
          <b>${formatBytes(activity.bytes)}</b> from Hugging Face. Your images stay on this machine.
        </p>
        <div class="buttons">${button('download', 'Download')}${button('cancel', 'Not Now', 'secondary')}</div>
      </div>`;
  }
}

function renderWaiting(label: string, fraction?: number): Html {
  const value = fraction !== undefined && html`value="${fraction}"`;
  return html`<div class="activity"><p>${label}</p><progress aria-label="${label}" ${value}></progress></div>`;
}
