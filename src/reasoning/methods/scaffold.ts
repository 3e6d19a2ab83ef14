import { DOT_GRID, withDots } from '../../image/dots';
import type { Finish } from '../../trace';
import type { Inquiry } from '../inquiry';
import type { Method } from '../method';
import { openWording } from '../question';
import type { Events } from '../rationale';
import { stepByStep, thinkAloud, workedTurns } from './cot';

const PREVIEW_PIXELS = 5e5;
const EXPLANATION =
  `A ${DOT_GRID} by ${DOT_GRID} grid of dots is drawn over the image. Each dot is labelled (row,column): ` +
  'rows count from the top and columns from the left. Use the nearest dots to say where things are.';

const explained = (question: string) => `${EXPLANATION}\n${stepByStep(question)}`;

async function* run(inquiry: Inquiry): Events<Finish> {
  for (const { picture } of inquiry.question.images) {
    yield {
      type: 'step',
      step: { label: 'Dotted image', regions: [], picture: await picture.preview(PREVIEW_PIXELS) },
    };
  }
  return yield* thinkAloud(inquiry, explained(openWording(inquiry.question)));
}

/** Scaffold prompting: chain of thought over an image with coordinates drawn on it. */
export const scaffold: Method = {
  run,
  redraw: withDots,
  demonstrate: (example) => workedTurns(example, explained(example.question)),
};
