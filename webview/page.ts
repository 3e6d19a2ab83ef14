import { createHash } from 'node:crypto';
import { allImages, type Conversation } from '../src/panel/conversation';
import type { Trace } from '../src/trace';
import { Html, html } from './html';
import pageStyle from './page.css?raw';
import { pictureOf, renderPicture, renderPictureData } from './picture';
import { renderQuestion, renderReasoning } from './trace';
import traceStyle from './trace.css?raw';

/** A page that loads nothing from the network, and runs no script but the one given here. */
export function renderPage(title: string, body: Html, { style = '', script = '' } = {}): string {
  const allowedScript = script && `; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: 'self' file:; style-src 'unsafe-inline'${allowedScript}" />
        <title>${title}</title>
        ${new Html(`<style>${traceStyle}${pageStyle}${style}</style>`)}
      </head>
      <body>
        ${body}${script && new Html(`<script>${script}</script>`)}
      </body>
    </html>`.source;
}

/** `previews` holds a data URL for each of the trace's images. */
export function renderTracePage(trace: Trace, previews: string[]): string {
  const pictures = trace.images.map((image, index) => ({ ...image, id: `picture-${index}`, url: previews[index] }));
  const body = html`${renderPictureData(pictures)}
    <main>
      ${pictures.map((picture, index) => renderPicture(picture, index, trace.steps))} ${renderQuestion(trace.question, pictures, trace.region)}
      ${renderReasoning(trace, pictures)}
    </main>`;
  return renderPage(trace.question, body);
}

/** `urls` holds each image's preview by its hash. */
export function renderConversationPage(conversation: Conversation, urls: Map<string, string>): string {
  const data = allImages(conversation).map((image) => ({ ...pictureOf(image), url: urls.get(image.hash) ?? '' }));
  const exchanges = conversation.exchanges.map(({ question, images, region, attempts }) => {
    const pictures = images.map(pictureOf);
    const columns = attempts.map(
      ({ trace, error }) => html`<div>
        ${pictures.map((picture, index) => renderPicture(picture, index, trace?.steps ?? []))}
        ${trace && renderReasoning(trace, pictures)}${error && html`<p class="notice">${error}</p>`}
      </div>`,
    );
    return html`<article class="exchange">${renderQuestion(question, pictures, region)}<div class="columns">${columns}</div></article>`;
  });
  return renderPage(conversation.exchanges[0].question, html`${renderPictureData(data)}<main>${exchanges}</main>`);
}
