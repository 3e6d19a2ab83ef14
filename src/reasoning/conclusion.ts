import type { Content, Turn } from '../models/seam';
import type { Finish } from '../trace';
import type { Chain, Passage } from './chain';
import { relay } from './generators';
import { assistant, type Inquiry, user } from './inquiry';
import { finalWording, letterOf } from './question';
import type { Events, Rationale } from './rationale';
import { argMax } from './sampling';

const TAG_START = /^\s*</;
const TAG_TOKENS = 8;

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
  const barredStart = closers && (await startsWithStageTag(inquiry, chain)) ? TAG_START : undefined;
  const writing = chain.write({ maxTokens: options.maxTokens, mustSpeak: true, barredStart, closers });
  return finishOf(yield* relay(writing, (text) => ({ type: 'answer', text }) as const));
}

/** Forces a final answer by asking the question again, with the reasoning in view. */
export async function* conclude(rationale: Rationale, closers?: string[]): Events<Finish> {
  const finish = yield* answer(rationale.inquiry, rationale.turns, [], closers);
  return finish === 'complete' ? rationale.finish : finish;
}

/** After tagged stages a model may start them anew, or invent one. Markup in small letters is a real answer. */
async function startsWithStageTag({ model }: Inquiry, chain: Chain): Promise<boolean> {
  if (!TAG_START.test(model.decode([chain.prediction.best]))) return false;
  return /^\s*<\/?[A-Z]+>/.test((await chain.draft({ maxTokens: TAG_TOKENS })).text);
}

async function likeliestChoice(chain: Chain, choices: string[]): Promise<string> {
  return choices[argMax(await chain.chances(choices.map((_, index) => ` ${letterOf(index)}`)))];
}

export function finishOf({ end }: Passage): Finish {
  return end === 'length' || end === 'loop' ? end : 'complete';
}
