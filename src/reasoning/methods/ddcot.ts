import type { Finish } from '../../trace';
import { MIN_STEP_TOKENS } from '../chain';

import { answer } from '../conclusion';
import { relay } from '../generators';
import { assistant, type Inquiry, user } from '../inquiry';
import { chanceOfYes } from '../judge';
import type { Method } from '../method';
import { openWording } from '../question';
import type { Events } from '../rationale';
import { cot } from './cot';

const MAX_SUB_QUESTIONS = 3;
/** Low, because a model that is wrongly denied the image invents one. */
const IMAGE_THRESHOLD = 0.2;

interface SubQuestion {
  text: string;
  needsImage: boolean;
}

/** Duty-distinct chain of thought: split the question without the image, answer the parts, conclude from the pairs. */
async function* run(inquiry: Inquiry): Events<Finish> {
  const maxTokens = Math.ceil(inquiry.options.maxTokens / (2 * MAX_SUB_QUESTIONS));
  const subQuestions: SubQuestion[] = [];
  for (const text of await split(inquiry, maxTokens))
    subQuestions.push({ text, needsImage: await needsImage(inquiry, text) });
  yield { type: 'step', step: { label: 'Sub-questions', regions: [] } };
  const listed = subQuestions.map(
    ({ text, needsImage }) => `${text} (${needsImage ? 'needs the image' : 'needs no image'})`,
  );
  yield { type: 'text', text: listed.join('\n') };

  let pairs = '';
  for (const { text, needsImage } of subQuestions) {
    using chain = await inquiry.openAside(user(...(needsImage ? inquiry.overviews : []), text));
    yield { type: 'step', step: { label: 'Sub-answers', regions: [] } };
    yield { type: 'text', text };
    const writing = chain.write({ maxTokens, mustSpeak: true, sentenceEndAfter: MIN_STEP_TOKENS });
    pairs += `${text} ${(yield* relay(writing, (piece) => ({ type: 'text', text: piece }) as const)).text.trim()}\n`;
  }
  const context = `These notes may hold mistakes:\n${pairs}Use the image and the notes to answer this question.\n`;
  return yield* answer(inquiry, [], [...inquiry.overviews, context]);
}

/** The host numbers the list, since a small model left to itself answers instead of asking. */
async function split(inquiry: Inquiry, maxTokens: number): Promise<string[]> {
  const task = `Someone asks about an image: "${openWording(inquiry.question)}"\nList simpler questions whose answers would help.`;
  let list = 'Questions:';
  const found = new Set<string>();
  for (let number = 1; number <= MAX_SUB_QUESTIONS; number++) {
    list += `\n${number}.`;
    using chain = await inquiry.openAside(user(task), assistant(list));
    const { text } = await chain.draft({ maxTokens, mustSpeak: true, closers: ['?', '\n'] });
    const subQuestion = `${text.trim().replace(/\.$/, '')}?`;
    if (!text.trim() || found.has(subQuestion)) break;
    found.add(subQuestion);
    list += ` ${subQuestion}`;
  }
  return found.size > 0 ? [...found] : [inquiry.question.text];
}

async function needsImage(inquiry: Inquiry, subQuestion: string): Promise<boolean> {
  return (
    (await chanceOfYes(
      inquiry,
      `Someone asks about an image: "${subQuestion}"\nDo you need to see the image to answer?`,
    )) >= IMAGE_THRESHOLD
  );
}

export const ddcot: Method = { run, demonstrate: cot.demonstrate };
