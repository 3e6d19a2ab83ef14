import type { Content, Turn } from '../models/seam';
import type { Finish } from '../trace';
import type { Chain, Passage } from './chain';
import { relay } from './generators';
import { assistant, type Inquiry, user } from './inquiry';
import { finalWording, letterOf } from './question';
import type { Events, Rationale } from './rationale';
import { argMax } from './sampling';

/** Asks the question for its final answer, after the `earlier` turns, and with `context` before it in the user's. */
export async function* answer(
  inquiry: Inquiry,
  earlier: Turn[],
  context: Content[],
  closers?: string[],
): Events<Finish> {
  const { question, options } = inquiry;
  const turns = [...earlier, user(...context, finalWording(question))];
  if (question.choices) {
    using chain = await inquiry.open(...turns, assistant('Answer:'));
    yield { type: 'answer', text: await likeliestChoice(chain, question.choices) };
    return 'complete';
  }
  using chain = await inquiry.open(...turns);
  const writing = chain.write({ maxTokens: options.maxTokens, mustSpeak: true, closers });
  return finishOf(yield* relay(writing, (text) => ({ type: 'answer', text }) as const));
}

/** Forces a final answer by asking the question again, with the reasoning in view. */
export async function* conclude(rationale: Rationale, closers?: string[]): Events<Finish> {
  const finish = yield* answer(rationale.inquiry, rationale.turns, [], closers);
  return finish === 'complete' ? rationale.finish : finish;
}

async function likeliestChoice(chain: Chain, choices: string[]): Promise<string> {
  return choices[argMax(await chain.chances(choices.map((_, index) => ` ${letterOf(index)}`)))];
}

export function finishOf({ end }: Passage): Finish {
  return end === 'length' || end === 'loop' ? end : 'complete';
}
