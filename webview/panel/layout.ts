import { html } from '../html';
import { composerMarkup, drawComposer } from './composer';
import { iconButton } from './controls';
import { byId, redraw, redrawList } from './dom';
import { historyMarkup } from './history';
import { renderStage } from './stage';
import { state } from './state';
import { renderExchange, renderWaiting } from './transcript';
import { viewerMarkup } from './viewer';
import { renderWelcome } from './welcome';

/** Nearer to the bottom than this, the view follows the text as it streams. */
const FOLLOW_PIXELS = 24;

export const layoutMarkup = html`<div id="pictures"></div>
  <section id="stage" aria-label="Pictures" hidden></section>
  <main id="content" tabindex="0" aria-label="Conversation"><div id="exchanges"></div><div id="status"></div></main>
  <div id="banner"></div>
  ${composerMarkup}${viewerMarkup}${historyMarkup}
  <div id="announcer" role="status"></div>`;

export function draw(): void {
  const { conversation, isOpening, banner } = state;
  const content = byId('content');
  const isAtEnd = content.scrollHeight - content.scrollTop - content.clientHeight < FOLLOW_PIXELS;
  const [heightBefore, isSelecting] = [content.scrollHeight, getSelection()?.isCollapsed === false];

  byId('stage').hidden = conversation.images.length === 0;
  redraw(byId('stage'), renderStage());
  redrawList(byId('exchanges'), conversation.exchanges.map(renderExchange));
  const waiting = isOpening && renderWaiting('Opening the image…');
  redraw(byId('status'), waiting || html`${conversation.images.length === 0 && renderWelcome()}`);
  redraw(
    byId('banner'),
    html`${banner && html`<div class="${banner.kind}" role="alert"><span>${banner.text}</span>${iconButton('dismiss', 'close', 'Dismiss')}</div>`}`,
  );
  drawComposer();

  const hasGrown = conversation.exchanges.length > 0 && content.scrollHeight !== heightBefore;
  if (isAtEnd && hasGrown && !isSelecting) content.scrollTop = content.scrollHeight;
}
