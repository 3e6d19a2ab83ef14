import type { Turn } from '../../models/seam';
import type { Finish } from '../../trace';
import { conclude } from '../conclusion';
import { type Example, plainSteps } from '../example';
import { assistant, type Inquiry, user } from '../inquiry';
import type { Method } from '../method';
import { openWording } from '../question';
import { type Events, Rationale } from '../rationale';

export const stepByStep = (question: string): string => `${question}\nLet's think step by step.`;

export async function* thinkAloud(inquiry: Inquiry, prompt: string): Events<Finish> {
  using rationale = await Rationale.begin(inquiry, prompt);
  while ((yield* rationale.writeStep()).end === 'signal');
  return yield* conclude(rationale);
}

export function workedTurns(example: Example, prompt = stepByStep(example.question)): Turn[] {
  const steps = plainSteps(example).flatMap(({ visuals, text }) => [...visuals, `${text}\n`]);
  const reasoning = steps.length > 0 ? [assistant(...steps), user(example.question)] : [];
  return [user(...example.overviews, prompt), ...reasoning, assistant(example.answer)];
}

/** Chain of thought, in text only. */
export const cot: Method = {
  run: (inquiry) => thinkAloud(inquiry, stepByStep(openWording(inquiry.question))),
  demonstrate: workedTurns,
};
