import { describeRegion, describeRun, headingOf, noticesOf, type Region, type Step, type Trace } from '../src/trace';
import { html, type Html } from './html';
import { renderMarkdown } from './markdown';
import { colourOf, type PictureRef, renderCrop } from './picture';

/** What the panel adds to a trace. A page has none of it. */
export interface Controls {
  litStep?: number;
  /** Under a step that has regions. */
  forStep(index: number): Html;
  /** After the notices. */
  offer: Html;
}

export function renderQuestion(question: string, pictures: PictureRef[], region?: Region): Html {
  const label = region && describeRegion(region, pictures);
  return html`<h2 class="question" dir="auto">${question}</h2>
    ${region && label && html`<p class="asked">${renderCrop(pictures[region.image], region.box, 'The part asked about')}${label}</p>`}`;
}

/** A trace's steps and answer, as far as they have been written. Each part is always there, so that streaming moves none. */
export function renderReasoning(trace: Trace, pictures: PictureRef[], controls?: Controls): Html {
  const steps = trace.steps.map((step, index) => [
    renderHeading(trace.steps, index),
    renderStep(step, index, pictures, controls),
  ]);
  const answer = html`<section class="answer"><h3>Answer</h3><div class="markdown" dir="auto">${renderMarkdown(trace.answer)}</div></section>`;
  return html`<ol class="steps">${steps}</ol>
    <div>${trace.answer && answer}</div>
    <div>${noticesOf(trace).map((notice) => html`<p class="notice">${notice}</p>`)}${controls?.offer}</div>
    <div>${trace.finish && html`<p class="run">${describeRun(trace)}</p>`}</div>`;
}

function renderText(text: string): Html {
  return html`<p class="text" dir="auto">${text.trimEnd()}</p>`;
}

function renderHeading(steps: Step[], index: number): Html {
  const heading = headingOf(steps, index);
  return html`${heading && html`<li class="heading"><h3>${heading}</h3></li>`}`;
}

function renderStep(step: Step, index: number, pictures: PictureRef[], controls?: Controls): Html {
  const { text, regions, picture, label, corrected } = step;
  const hasRegions = regions.length > 0;
  return html`<li class="step ${hasRegions && colourOf(index)} ${controls?.litStep === index && 'lit'}" ${hasRegions && html`data-step="${index}"`}>
    <span class="number">${index + 1}</span>
    ${hasRegions && renderRegions(regions, index, pictures, controls !== undefined)}
    <div class="body">
      ${picture && html`<img class="product" src="${picture}" alt="${label}" />`}${renderText(text)}
      ${corrected && html`<p class="aside">Looked where you pointed.</p>`} ${hasRegions && controls?.forStep(index)}
    </div>
    ${renderCandidates(step)}
  </li>`;
}

function renderRegions(regions: Region[], index: number, pictures: PictureRef[], opens: boolean): Html {
  const names = [...new Set(regions.map(({ image }) => pictures[image].name))].join(', ');
  const layout = regions.length > 1 && `patches columns-${Math.min(4, Math.ceil(Math.sqrt(regions.length)))}`;
  const crops = regions.map((region) =>
    renderCrop(pictures[region.image], region.box, `Step ${index + 1} looked at ${describeRegion(region, pictures)}`),
  );
  const what = regions.length > 1 ? `${regions.length} patches of ${names}` : describeRegion(regions[0], pictures);
  const grid = opens
    ? html`<button class="regions ${layout}" data-action="zoom" aria-label="Open what step ${index + 1} looked at: ${what}" title="Open at Full Resolution">${crops}</button>`
    : html`<div class="regions ${layout}">${crops}</div>`;
  return html`<div class="evidence">${grid}${pictures.length > 1 && html`<p class="aside source">${names}</p>`}</div>`;
}

function renderCandidates({ candidates, score }: Step): Html {
  if (!candidates) return html``;
  const count = candidates.length === 1 ? '1 candidate' : `${candidates.length} candidates`;
  return html`<details class="candidates">
    <summary>Chosen over ${count} (score ${score?.toFixed(2)})</summary>
    <ul>
      ${candidates.map((candidate) => html`<li><span class="score">${candidate.score.toFixed(2)}</span>${renderText(candidate.text)}</li>`)}
    </ul>
  </details>`;
}
