import type { Finish } from '../../trace';
import { conclude } from '../conclusion';
import { linesOf, plainSteps } from '../example';
import { assistant, type Inquiry, user } from '../inquiry';
import { MAX_LOOKS } from '../looking';
import type { Method } from '../method';
import { asksForAccount, finalWording, openWording } from '../question';
import { type Events, Rationale } from '../rationale';

/** A line this long is a paragraph, and its next sentence deserves a look of its own. */
const PARAGRAPH_TOKENS = 20;
/** A short answer is in doubt when one of its words was more likely to be something else. */
const SURE = 0.5;

/** Looks before each step, and writes the step with the close-up in view. The steps together are the answer. */
async function* run(inquiry: Inquiry): Events<Finish> {
  const { question, options } = inquiry;
  const isAccount = asksForAccount(question);
  const sentenceEndAfter = options.signalToken === '\n' ? PARAGRAPH_TOKENS : undefined;
  using rationale = await Rationale.begin(inquiry, (question.choices ? openWording : finalWording)(question));
  // Left to itself, a small model explains a whole diagram in one line.
  const mustGoOn = () => isAccount && rationale.mayLook && rationale.stepCount < MAX_LOOKS;
  let confidence = 1;
  for (;;) {
    const mustSpeak = mustGoOn() || undefined;
    if (rationale.mayLook && !(await rationale.lookAhead(mustSpeak))) break;
    // An account is of the whole picture, which a close-up alone would pull off course.
    using partner = isAccount ? undefined : await rationale.closeUpAlone();
    const weighedTokens = PARAGRAPH_TOKENS - rationale.tokenCount;
    const step = yield* rationale.writeStep({ partner, sentenceEndAfter, mustSpeak, weighedTokens });
    confidence = Math.min(confidence, step.confidence);
    if (step.end === 'turn' ? !mustGoOn() : step.end !== 'signal') break;
  }
  if (question.choices) return yield* conclude(rationale);
  yield { type: 'answer', text: rationale.text };
  // In prose, an unlikely word is mostly one wording among many.
  const isShort = rationale.finish === 'complete' && rationale.tokenCount < PARAGRAPH_TOKENS;
  if (isShort && confidence < SURE) yield { type: 'unsure' };
  return rationale.finish;
}

export const icot: Method = {
  run,
  overview: 'survey',
  look: { attention: 'step', insert: 'zoom' },
  demonstrate(example) {
    const steps = plainSteps(example);
    const closeUps = steps.flatMap(({ visuals }) => visuals);
    const reply = linesOf(steps);
    const ending = reply.replace(/\s/g, '').endsWith(example.answer.replace(/\s/g, '')) ? '' : `\n${example.answer}`;
    return [user(...example.overviews, ...closeUps, example.question), assistant(reply + ending)];
  },
};
