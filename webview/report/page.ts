import type { Item } from '../../src/eval/item';
import { resultTable } from '../../src/eval/result-table';
import type { Outcome, SetSummary, Variant } from '../../src/eval/summary';
import { html, type Html } from '../html';
import { renderPage } from '../page';
import { renderPicture, renderPictureData } from '../picture';
import { renderReasoning } from '../trace';
import filterScript from './filter.js?raw';
import { renderPlot } from './plot';
import reportStyle from './report.css?raw';

const pictureId = (imageHash = '') => `picture-${imageHash}`;

/** `urls` holds each image's preview by its hash. */
export function renderReport(sets: SetSummary[], urls: Map<string, string>): string {
  const outcomes = sets.flatMap(({ variants }) => variants.flatMap((variant) => [...variant.outcomes.values()]));
  const images = new Map(
    outcomes.flatMap(({ imageHash, trace }) => (imageHash && trace ? [[imageHash, trace.images[0]]] : [])),
  );
  const pictures = [...images].map(([hash, image]) => ({ ...image, id: pictureId(hash), url: urls.get(hash) ?? '' }));
  const body = html`${renderPictureData(pictures)}<main>${sets.map(renderSet)}</main>`;
  return renderPage(`ICoT evaluation: ${sets.map(({ name }) => name).join(', ')}`, body, {
    style: reportStyle,
    script: filterScript,
  });
}

function renderSet({ name, items, variants }: SetSummary): Html {
  const results = variants.map(({ result }) => result);
  const [header, ...rows] = resultTable(results);
  const shared = Object.entries(results[0]?.settings ?? {}).filter(
    ([setting, value]) => value !== undefined && results.every(({ settings }) => settings[setting] === value),
  );
  return html`<section class="set">
    <h1>${name}</h1>
    <p class="run">${shared.map(([setting, value]) => `${setting} ${JSON.stringify(value)}`).join(' · ')}</p>
    <table>
      <tr>${header.map((title) => html`<th>${title}</th>`)}</tr>
      ${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
    </table>
    ${renderPlot(results)}
    <h2>Items</h2>
    ${variants.length > 1 && renderFilter(variants)} ${[...items].map(([index, item]) => renderItem(index, item, variants))}
  </section>`;
}

function renderFilter(variants: Variant[]): Html {
  const picker = (label: string, chosen: number) =>
    html`<select aria-label="${label}">${variants.map(({ result }, index) => html`<option ${index === chosen && 'selected'}>${result.label}</option>`)}</select>`;
  return html`<form class="filter">
    <label><input type="checkbox" /> Only where these disagree:</label> ${picker('One method', 0)} ${picker('The other method', 1)}
    <output></output>
  </form>`;
}

function renderItem(index: number, item: Item, variants: Variant[]): Html {
  const outcomes = variants.map((variant) => variant.outcomes.get(index));
  const verdicts = outcomes.map((outcome) => outcome && (outcome.score ?? outcome.trace?.answer.toLowerCase() ?? ''));
  const marks = outcomes.map(
    (outcome, column) =>
      html`<span class="verdict ${outcome?.score === 1 ? 'right' : outcome?.score === 0 && 'wrong'}" title="${variants[column].result.label}">${markOf(outcome)}</span>`,
  );
  return html`<details class="item" data-verdicts="${JSON.stringify(verdicts)}">
    <summary><span class="verdicts">${marks}</span><b>${item.id}</b> ${item.question}</summary>
    ${item.choices && html`<p>Choices: ${item.choices.join(' | ')}</p>`}
    ${item.answers.length > 0 && html`<p>Gold (${item.metric}): ${item.answers.join(' | ')}</p>`}
    <div class="attempts">${outcomes.map((outcome, column) => outcome && renderOutcome(outcome, variants[column].result.label))}</div>
  </details>`;
}

function markOf(outcome: Outcome | undefined): string {
  if (outcome?.score === undefined) return '·';
  return Number.isInteger(outcome.score) ? ['✗', '✓'][outcome.score] : outcome.score.toFixed(2);
}

function renderOutcome(outcome: Outcome, label: string): Html {
  const { trace, error, imageHash } = outcome;
  const picture = trace && { ...trace.images[0], id: pictureId(imageHash) };
  return html`<article>
    <h3>${label} ${markOf(outcome)}</h3>
    ${trace && picture ? [renderPicture(picture, 0, trace.steps), renderReasoning(trace, [picture])] : html`<p class="notice">Failed: ${error}</p>`}
  </article>`;
}
