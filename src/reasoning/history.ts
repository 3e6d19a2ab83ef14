import type { Turn, View } from '../models/seam';
import { assistant, type Inquiry, user } from './inquiry';
import type { Exchange } from './question';

/** What a chat template adds to a question and its answer, at most. */
const TEMPLATE_TOKENS = 16;
const QUOTED_CHARACTERS = 60;

/** The earlier questions and their answers as turns, as many as the model holds. Each image is shown once. */
export async function recall(inquiry: Inquiry, earlier: Exchange[]): Promise<{ turns: Turn[]; notice?: string }> {
  const { model, options, overviews } = inquiry;
  const { images } = inquiry.question;
  const exchanges: (Exchange & { views: View[] })[] = [];
  for (const exchange of earlier) {
    const views = await inquiry.seeWhole(images.slice(0, exchange.imageCount), exchange.region);
    exchanges.push({ ...exchange, views });
  }
  const tokensOf = (kept: typeof exchanges, textTokens: number[]) =>
    model.encode([...new Set([...overviews, ...kept.flatMap(({ views }) => views)])]).length +
    textTokens.reduce((sum, count) => sum + count, 0);
  const textTokens = earlier.map(({ question, answer }) => model.encode([question, answer]).length + TEMPLATE_TOKENS);
  // The rest is for this question, its looks and its answer.
  const room = model.contextLength - Math.min(model.contextLength / 2, 2 * options.maxTokens + model.contextLength / 8);
  const lastRoom = room - model.encode([inquiry.question.text]).length;

  // A new start has to be read afresh, so it frees half of the room and then stays for a while.
  let first = 0;
  for (let end = 1; end <= exchanges.length; end++) {
    const size = () => tokensOf(exchanges.slice(first, end), textTokens.slice(first, end));
    const limit = end < exchanges.length ? room : lastRoom;
    if (size() > limit) while (first < end && size() > (first < end - 1 ? limit / 2 : limit)) first++;
  }

  const shown = new Set<View>();
  const turns = exchanges.slice(first).flatMap(({ question, answer, views }) => {
    const fresh = views.filter((view) => !shown.has(view));
    for (const view of fresh) shown.add(view);
    return [user(...fresh, question), assistant(answer)];
  });
  return { turns, notice: first > 0 ? describeDropped(earlier.slice(0, first), model.contextLength) : undefined };
}

function describeDropped(dropped: Exchange[], contextLength: number): string {
  const { question } = dropped[dropped.length - 1];
  const quoted = `"${question.slice(0, QUOTED_CHARACTERS)}${question.length > QUOTED_CHARACTERS ? '…' : ''}"`;
  const what =
    dropped.length === 1
      ? `its first question, ${quoted}, and the answer`
      : `its first ${dropped.length} questions and their answers, up to ${quoted}`;
  return `The conversation has outgrown the model's ${contextLength} tokens. This answer was written without ${what}.`;
}
