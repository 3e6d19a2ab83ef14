import type { Finish } from '../../trace';
import { conclude } from '../conclusion';
import { linesOf, plainSteps } from '../example';
import { assistant, type Inquiry, user } from '../inquiry';
import type { Method } from '../method';
import { finalWording, openWording } from '../question';
import { type Events, Rationale } from '../rationale';

/** Looks before each step, and writes the step with the close-up in view. The steps together are the answer. */
async function* run(inquiry: Inquiry): Events<Finish> {
  const { question } = inquiry;
  using rationale = await Rationale.begin(inquiry, (question.choices ? openWording : finalWording)(question));
  for (;;) {
    if (rationale.mayLook && !(await rationale.lookAhead())) break;
    const step = yield* rationale.writeStep();
    if (step.end !== 'signal') break;
  }
  if (question.choices) return yield* conclude(rationale);
  yield { type: 'answer', text: rationale.text };
  return rationale.finish;
}

export const icot: Method = {
  run,
  look: { attention: 'step', insert: 'zoom' },
  demonstrate(example) {
    const steps = plainSteps(example);
    const closeUps = steps.flatMap(({ visuals }) => visuals);
    const reply = linesOf(steps);
    const ending = reply.replace(/\s/g, '').endsWith(example.answer.replace(/\s/g, '')) ? '' : `\n${example.answer}`;
    return [user(...example.overviews, ...closeUps, example.question), assistant(reply + ending)];
  },
};
