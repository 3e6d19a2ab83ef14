import type { Finish } from '../../trace';
import { conclude } from '../conclusion';
import type { Inquiry } from '../inquiry';
import type { Method } from '../method';
import { openWording } from '../question';
import { type Events, Rationale } from '../rationale';
import { cot, stepByStep } from './cot';

/**
 * Gao et al., "Interleaved-Modal Chain-of-Thought", CVPR 2025, Algorithm 1. It writes and then looks, so the patches
 * that a step's signal chooses stand beside the next step.
 */
async function* run(inquiry: Inquiry): Events<Finish> {
  using rationale = await Rationale.begin(inquiry, stepByStep(openWording(inquiry.question)));
  for (;;) {
    const step = yield* rationale.writeStep();
    if (step.end !== 'signal') break;
    if (rationale.mayLook) await rationale.lookBack(step);
  }
  return yield* conclude(rationale);
}

export const icotPaper: Method = {
  run,
  look: { attention: 'signal', insert: 'patches' },
  demonstrate: cot.demonstrate,
};
