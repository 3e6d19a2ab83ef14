import { type Finish, STAGES } from '../../trace';
import { assistant, type Inquiry, user } from '../inquiry';
import type { Method } from '../method';
import { finalWording } from '../question';
import { type Events, Rationale } from '../rationale';
import { SEARCHES } from '../staged/searches';
import { closerOf, openerOf, stagedPrompt } from '../staged/stages';

/** Xu et al., "LLaVA-CoT", ICCV 2025: a summary, a caption, the reasoning and a conclusion, each in its tags. */
async function* run(inquiry: Inquiry): Events<Finish> {
  using start = await Rationale.begin(inquiry, stagedPrompt(finalWording(inquiry.question)));
  const { finish, conclusion } = yield* SEARCHES[inquiry.options.search](start);
  yield { type: 'answer', text: conclusion };
  return finish;
}

export const staged: Method = {
  run,
  look: { attention: 'step', insert: 'zoom' },
  demonstrate({ overviews, question, steps, answer }) {
    const stages = STAGES.flatMap((stage) => {
      const lines =
        stage === 'conclusion'
          ? [answer]
          : steps.filter((step) => (step.stage ?? 'reasoning') === stage).map(({ text }) => text);
      return lines.length > 0 ? `${openerOf(stage)} ${lines.join('\n')} ${closerOf(stage)}` : [];
    });
    return [
      user(...overviews, ...steps.flatMap(({ visuals }) => visuals), stagedPrompt(question)),
      assistant(stages.join('\n')),
    ];
  },
};
