import { describeRun, FINISH_NOTICES, headingOf, type Step, type Trace, UNSURE_NOTICE } from '../src/trace';
import { html, type Html } from './html';
import { colourOf, type PictureRef, renderCrop } from './picture';

export function renderQuestion(question: string): Html {
  return html`<h2 class="question" dir="auto">${question}</h2>`;
}

/** A trace's steps and answer, as far as they have been written. `actions` come after any notice. */
export function renderReasoning(trace: Trace, pictures: PictureRef[], actions?: Html): Html {
  const notice = trace.unsure ? UNSURE_NOTICE : trace.finish && FINISH_NOTICES[trace.finish];
  return html`<ol class="steps">
      ${trace.steps.map((step, index) => [renderHeading(trace.steps, index), renderStep(step, index, pictures)])}
    </ol>
    ${trace.answer && html`<section class="answer"><h3>Answer</h3>${renderText(trace.answer)}</section>`}
    ${notice && html`<p class="notice" role="status">${notice}</p>`} ${actions}
    ${trace.finish && html`<footer class="run">${describeRun(trace)}</footer>`}`;
}

function renderText(text: string): Html {
  return html`<p class="text" dir="auto">${text.trimEnd()}</p>`;
}

function renderHeading(steps: Step[], index: number): Html {
  const heading = headingOf(steps, index);
  return html`${heading && html`<li class="heading"><h3>${heading}</h3></li>`}`;
}

function renderStep(step: Step, index: number, pictures: PictureRef[]): Html {
  const { text, regions, picture, label } = step;
  const crops = regions.map(({ image, box }) =>
    renderCrop(pictures[image], box, `Step ${index + 1} looked at ${box.join(', ')} in ${pictures[image].name}`),
  );
  const layout = regions.length > 1 ? `patches columns-${Math.min(4, Math.ceil(Math.sqrt(regions.length)))}` : '';
  return html`<li class="step ${regions.length > 0 && colourOf(index)}">
    <span class="number">${index + 1}</span>
    <div class="body">${picture && html`<img class="product" src="${picture}" alt="${label}" />`}${renderText(text)}</div>
    ${regions.length > 0 && html`<div class="regions ${layout}">${crops}</div>`} ${renderCandidates(step)}
  </li>`;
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
