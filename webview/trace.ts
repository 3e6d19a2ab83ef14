import { describeRun, FINISH_NOTICES, type Step, type Trace } from '../src/trace';
import { html, type Html } from './html';
import { colourOf, type PictureRef, renderCrop } from './picture';

export function renderQuestion(question: string): Html {
  return html`<h2 class="question" dir="auto">${question}</h2>`;
}

/** A trace's steps and answer, as far as they have been written. */
export function renderReasoning(trace: Trace, pictures: PictureRef[]): Html {
  const notice = trace.finish && FINISH_NOTICES[trace.finish];
  return html`<ol class="steps">
      ${trace.steps.map((step, index) => renderStep(step, index, pictures))}
    </ol>
    ${trace.answer && html`<section class="answer"><h3>Answer</h3>${renderText(trace.answer)}</section>`}
    ${notice && html`<p class="notice" role="status">${notice}</p>`}
    ${trace.finish && html`<footer class="run">${describeRun(trace)}</footer>`}`;
}

function renderText(text: string): Html {
  return html`<p class="text" dir="auto">${text.trimEnd()}</p>`;
}

function renderStep({ text, regions }: Step, index: number, pictures: PictureRef[]): Html {
  const crops = regions.map(({ image, box }) =>
    renderCrop(pictures[image], box, `Step ${index + 1} looked at ${box.join(', ')} in ${pictures[image].name}`),
  );
  const layout = regions.length > 1 ? `patches columns-${Math.min(4, Math.ceil(Math.sqrt(regions.length)))}` : '';
  return html`<li class="step ${regions.length > 0 && colourOf(index)}">
    <span class="number">${index + 1}</span>
    ${renderText(text)} ${regions.length > 0 && html`<div class="regions ${layout}">${crops}</div>`}
  </li>`;
}
