import type { Finish } from '../../trace';
import type { Inquiry } from '../inquiry';
import { lookWhere } from '../looking';
import { type Events, Rationale } from '../rationale';

/**
 * Drafts a step, looks where the draft's attention fell, and only then writes the step. The draft is thrown away: left
 * in the sequence, a wrong guess would be repeated whatever the close-up shows. Close-ups go in the user's turn,
 * because a small model that meets one in its own turn starts over or stops.
 */
export async function* icot(inquiry: Inquiry): Events<Finish> {
  const { attention = 'step', insert = 'zoom' } = inquiry.options;
  const rationale = await Rationale.begin(inquiry, inquiry.question.text);
  for (;;) {
    if (insert !== 'none' && rationale.mayLook) {
      const draft = await rationale.draft();
      if (draft.end === 'turn' && !draft.text.trim()) break;
      const look = await lookWhere(inquiry, draft, { attention, insert }, rationale.seen);
      if (look) await rationale.insertBeforeQuestion(look);
    }
    const step = yield* rationale.writeStep();
    if (step.end !== 'signal') break;
  }
  yield { type: 'answer', text: rationale.text };
  return rationale.finish;
}
