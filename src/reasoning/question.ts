import type { Region, Stage } from '../trace';

/** A worked example, put before the question. `Image` is a file outside the inference process and a scene within. */
export interface Demonstration<Image> {
  images: Image[];
  question: string;
  steps: { text: string; stage?: Stage; regions: Region[] }[];
  answer: string;
}

/** An earlier question of the same conversation. */
export interface Exchange {
  question: string;
  answer: string;
  /** It was about this many of the first images. */
  imageCount: number;
  region?: Region;
}

/** "Look here instead". Steps count from 0. */
export interface Correction {
  step: number;
  region: Region;
}

export interface Question<Image> {
  text: string;
  images: Image[];
  /** The only part that the model sees of that image, and the only place where it looks closer. */
  region?: Region;
  earlier?: Exchange[];
  corrections?: Correction[];
  /** The options of a multiple-choice question. The answer is then one of them. */
  choices?: string[];
  /** Asks for a bare final answer, for a metric that compares whole answers. */
  brief?: boolean;
  demonstration?: Demonstration<Image>;
}

export const MAX_CHOICES = 26;

export const letterOf = (choice: number): string => String.fromCharCode(65 + choice);

type Wording = Pick<Question<unknown>, 'text' | 'choices' | 'brief'>;

/** The question as the model reasons about it. */
export function openWording({ text, choices }: Wording): string {
  return choices
    ? `${text}\nChoices:\n${choices.map((choice, index) => `${letterOf(index)}. ${choice}`).join('\n')}`
    : text;
}

/** The question as the model gives its final answer to it. */
export function finalWording(question: Wording): string {
  if (question.choices) return `${openWording(question)}\nAnswer with the letter.`;
  return question.brief ? `${question.text}\nGive a very brief answer.` : question.text;
}

/** Whether the question, in English, asks for an account of something and not for one fact. */
export function asksForAccount({ text, choices, brief }: Wording): boolean {
  if (choices || brief || /\b(brief(ly)?|short(ly)?|concise(ly)?|one (word|line|sentence))\b/i.test(text)) return false;
  return /\b(explain|describe|summari[sz]e|analy[sz]e|walk me through|tell me about|in detail)\b/i.test(text);
}
