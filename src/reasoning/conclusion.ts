import type { Content, Turn } from '../models/seam';
import type { Finish } from '../trace';
import type { Chain, Passage } from './chain';
import { relay } from './generators';
import { assistant, type Inquiry, user } from './inquiry';
import { finalWording, letterOf } from './question';
import type { Events, Rationale } from './rationale';
import { argMax } from './sampling';

/** For an answer that follows tagged stages: its own opening tag, and the tags that end it. */
export interface Tags {
  opener: string;
  closers: string[];
}

/** Asks the question for its final answer, after the `earlier` turns, and with `context` before it in the user's. */
export async function* answer(inquiry: Inquiry, earlier: Turn[], context: Content[], tags?: Tags): Events<Finish> {
  const { question, options } = inquiry;
  const turns = [...earlier, user(...context, finalWording(question))];
  if (question.choices) {
    using chain = await inquiry.open(...turns, assistant('Answer:'));
    yield { type: 'answer', text: await likeliestChoice(chain, question.choices) };
    return 'complete';
  }
  using chain = await inquiry.open(...turns);
  const first = inquiry.model.decode([chain.prediction.best]);
  // Left to choose its tag, a model starts the stages anew or invents one.
  if (tags && /^\s*</.test(first)) await chain.append([first.replace(/<.*/s, tags.opener)]);
  const writing = chain.write({ maxTokens: options.maxTokens, mustSpeak: true, closers: tags?.closers });
  return finishOf(yield* relay(writing, (text) => ({ type: 'answer', text }) as const));
}

/** Forces a final answer by asking the question again, with the reasoning in view. */
export async function* conclude(rationale: Rationale, tags?: Tags): Events<Finish> {
  const finish = yield* answer(rationale.inquiry, rationale.turns, [], tags);
  return finish === 'complete' ? rationale.finish : finish;
}

async function likeliestChoice(chain: Chain, choices: string[]): Promise<string> {
  return choices[argMax(await chain.chances(choices.map((_, index) => ` ${letterOf(index)}`)))];
}

export function finishOf({ end }: Passage): Finish {
  return end === 'length' || end === 'loop' ? end : 'complete';
}
