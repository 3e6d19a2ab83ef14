import type { Content } from '../models/seam';
import { assistant, type Inquiry, user } from './inquiry';
import { openWording } from './question';
import type { Rationale } from './rationale';

/** The model's probability of "yes", against "no". */
export async function chanceOfYes(inquiry: Inquiry, ...content: Content[]): Promise<number> {
  using chain = await inquiry.openAside(user(...content, '\nAnswer yes or no.'), assistant('Answer:'));
  const [upper, lower] = await chain.chances([' Yes', ' yes', ' No', ' no']);
  return upper + lower;
}

/** How likely the model finds it that a text is right, with the rationale's images in view. */
export function scoreText({ inquiry, visuals }: Rationale, text: string): Promise<number> {
  const prompt = `Question: ${openWording(inquiry.question)}\nResponse: ${text}\nIs the response true to the image, and does it help to answer the question?`;
  return chanceOfYes(inquiry, ...visuals, prompt);
}

/** How likely the model is to prefer `text` to `other`. It is asked in both orders, since models favour a position. */
export async function preference({ inquiry, visuals }: Rationale, text: string, other: string): Promise<number> {
  const chanceOfFirst = async (first: string, second: string) => {
    const prompt = `Which response to "${openWording(inquiry.question)}" is more accurate and helpful?\nChoices:\nA. ${first}\nB. ${second}\nAnswer with the letter.`;
    using chain = await inquiry.openAside(user(...visuals, prompt), assistant('Answer:'));
    return (await chain.chances([' A', ' B']))[0];
  };
  return ((await chanceOfFirst(text, other)) + 1 - (await chanceOfFirst(other, text))) / 2;
}
