import { findAttempt, type KeptImage } from '../../src/panel/conversation';
import { describeRegion, type HeatMap, type Step } from '../../src/trace';
import { html, type Html } from '../html';
import { pictureOf, placed, renderPicture } from '../picture';
import { icon, iconButton } from './controls';
import { type Actions, dataAround } from './dom';
import { send } from './host';
import { change, litStepOf, state } from './state';

/** The pictures, which stay in view while the conversation scrolls. */
export function renderStage(): Html {
  const { conversation, shown, showsHeat, correcting } = state;
  const newest = conversation.exchanges.flatMap(({ attempts }) => attempts).findLast(({ trace }) => trace);
  const [exchange, attempt] =
    findAttempt(conversation, correcting?.attempt ?? shown?.attempt) ?? findAttempt(conversation, newest?.id) ?? [];
  const steps = attempt?.trace?.steps ?? [];
  const pointedAt = shown?.attempt === attempt?.id ? shown?.step : undefined;
  const heatStep = pointedAt ?? steps.findLastIndex(({ heat }) => heat);
  const heat = showsHeat && heatStep >= 0 ? steps.at(heatStep)?.heat : undefined;
  const figures = conversation.images.map((image, index) => {
    const isSame = exchange?.images.at(index)?.hash === image.hash;
    return renderFigure(image, index, isSame ? steps : [], isSame ? heat?.at(index) : undefined, attempt?.id);
  });
  const heatHint = heat ? `Attention of step ${heatStep + 1}` : 'No attention map here';
  const hint = correcting
    ? `Drag a box for step ${correcting.step + 1}`
    : showsHeat
      ? heatHint
      : 'Drag to ask about a part';
  return html`<div class="figures ${figures.length > 1 && 'several'} ${state.isLit && 'dimmed'}" ${attempt && html`data-attempt="${attempt.id}"`}>${figures}</div>
    ${conversation.exchanges.length === 0 && conversation.images.map(({ notice }) => notice && html`<p class="aside">${notice}</p>`)}
    <div class="stage-bar ${correcting && 'correcting'}">
      <span class="hint">${hint}</span> ${correcting && iconButton('deselect', 'close', 'Cancel the Correction')}
      <button class="link" role="switch" data-action="heat" aria-checked="${String(showsHeat)}">${icon('flame')}Heat map</button>
    </div>`;
}

function renderFigure(image: KeptImage, index: number, steps: Step[], heat?: HeatMap, attempt?: string): Html {
  const { selection, conversation } = state;
  const help = 'Arrows move it, Shift and arrows resize it, Enter accepts it.';
  const overMarks =
    selection?.image === index
      ? html`<rect id="selection" ${placed(selection.box, image)} tabindex="0" role="application" aria-label="Box of ${describeRegion(selection, conversation.images)}. ${help}" />`
      : undefined;
  return renderPicture(pictureOf(image), index, steps, {
    litStep: litStepOf(attempt),
    underMarks: heat && renderHeat(heat, image),
    overMarks,
    inCaption: html`${iconButton('select', 'screen-full', `Select a Part of ${image.name}`)}${iconButton('zoomImage', 'zoom-in', `Open ${image.name}`)}${iconButton('removeImage', 'close', `Remove ${image.name}`)}`,
  });
}

function renderHeat({ box, rows }: HeatMap, image: KeptImage): Html {
  const cells = rows.map((row, y) =>
    [...row].map(
      (digit, x) =>
        html`<rect x="${x}" y="${y}" width="1" height="1" class="heat-${Math.round(parseInt(digit, 16) / 3)}" />`,
    ),
  );
  return html`<svg class="heat" aria-hidden="true" ${placed(box, image)} viewBox="0 0 ${rows[0].length} ${rows.length}" preserveAspectRatio="none">${cells}</svg>`;
}

/** Pointing at or focusing a step or its region lights both. */
function light(target: EventTarget | null): void {
  if (!(target instanceof Element) || target.closest('dialog')) return;
  const [attempt, step] = [dataAround(target, 'attempt'), dataAround(target, 'step')];
  const isLit = attempt !== undefined && step !== undefined;
  if (isLit && litStepOf(attempt) === Number(step)) return;
  if (isLit) change({ isLit, shown: { attempt, step: Number(step) } });
  else if (attempt && attempt !== state.shown?.attempt && target.closest('#content'))
    change({ isLit, shown: { attempt } });
  else if (state.isLit) change({ isLit });
}

export function watchPointing(): void {
  // Not pointerover, which also fires when text streams in under a pointer at rest.
  for (const type of ['pointermove', 'focusin']) document.addEventListener(type, ({ target }) => light(target));
  document.documentElement.addEventListener('pointerleave', () => change({ isLit: false }));
}

export const stageActions: Actions = {
  heat: () => change({ showsHeat: !state.showsHeat }),
  removeImage: (target) => send({ type: 'removeImage', index: Number(dataAround(target, 'image')) }),
};
