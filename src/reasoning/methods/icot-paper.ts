import type { Finish } from '../../trace';
import { conclude } from '../conclusion';
import type { Inquiry } from '../inquiry';
import { lookWhere } from '../looking';
import { type Events, Rationale } from '../rationale';

/**
 * Gao et al., "Interleaved-Modal Chain-of-Thought", CVPR 2025, Algorithm 1. It writes and then looks, so the patches
 * that a step's signal chooses stand beside the next step.
 */
export async function* icotPaper(inquiry: Inquiry): Events<Finish> {
  const { attention = 'signal', insert = 'patches' } = inquiry.options;
  const rationale = await Rationale.begin(inquiry, `${inquiry.question.text}\nLet's think step by step.`);
  for (;;) {
    const step = yield* rationale.writeStep();
    if (step.end !== 'signal') break;
    if (insert === 'none' || !rationale.mayLook) continue;
    const look = await lookWhere(inquiry, step, { attention, insert });
    if (look) await rationale.insertHere(look);
  }
  return yield* conclude(inquiry, rationale);
}
