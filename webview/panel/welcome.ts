import { html, type Html } from '../html';
import { button, icon } from './controls';

export function renderWelcome(): Html {
  return html`<div class="welcome">
    ${icon('eye')}
    <h2>Ask about an image</h2>
    <p class="hint">A model on this machine answers, and shows each part of the picture that it looked at.</p>
    ${button('chooseImages', 'Choose Images…', 'primary')}${button('sample', 'Try a Sample', 'secondary')}
    <p class="hint">Or paste a screenshot here, drop a file, or right-click an image and choose <b>Ask About This Image</b>.</p>
    <button class="link" data-action="openHistory">${icon('history')}Earlier Conversations</button>
  </div>`;
}
