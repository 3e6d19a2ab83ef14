import type { Finish } from '../trace';
import { type Inquiry, user } from './inquiry';
import type { Events, Rationale } from './rationale';

/** Forces a final answer by asking the question again, with the reasoning in view. */
export async function* conclude(inquiry: Inquiry, rationale: Rationale): Events<Finish> {
  using chain = await inquiry.open(...rationale.turns, user(inquiry.question.text));
  const pieces = chain.write({ maxTokens: inquiry.options.maxTokens, mustSpeak: true });
  let next = await pieces.next();
  for (; !next.done; next = await pieces.next()) yield { type: 'answer', text: next.value };
  const { end } = next.value;
  return end === 'length' || end === 'loop' ? end : rationale.finish;
}
