import type { Finish } from '../../trace';
import type { Inquiry } from '../inquiry';
import { type Events, Rationale } from '../rationale';

export async function* direct(inquiry: Inquiry): Events<Finish> {
  const reply = await Rationale.begin(inquiry, inquiry.question.text);
  yield* reply.writeAnswer();
  return reply.finish;
}
