const squeezed = (text: string) => text.normalize('NFC').toLowerCase().replace(/\s/g, '');

export function holdsText(answer: string, gold: string): boolean {
  return squeezed(answer).includes(squeezed(gold));
}

/** Equal text ignoring case, or numbers within 5%. A model's closing full stop, and a number's unit sign, do not count. */
export function relaxedMatch(answer: string, gold: string): boolean {
  const [found, wanted] = [answer, gold].map((text) =>
    text.normalize('NFC').trim().toLowerCase().replace(/\.$/, '').replace(/\s+/g, ' '),
  );
  const [value, target] = [found, wanted].map(numberIn);
  return found === wanted || Math.abs(value - target) <= 0.05 * Math.abs(target) * (1 + 1e-9);
}

function numberIn(text: string): number {
  const digits = text.replace(/^(-?)\p{Sc} ?| ?[%\p{Sc}]$/gu, '$1').replace(/(?<=\d)[, ](?=\d{3}\b)/g, '');
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(digits) ? Number(digits) : NaN;
}

/** F1 of the longest common subsequence of words, as `rouge-score` gives it without stemming. */
export function rougeL(answer: string, gold: string): number {
  const [found, wanted] = [answer, gold].map((text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? []);
  let lengths = new Array<number>(wanted.length + 1).fill(0);
  for (const word of found) {
    const next = [0];
    wanted.forEach((other, i) => next.push(word === other ? lengths[i] + 1 : Math.max(next[i], lengths[i + 1])));
    lengths = next;
  }
  const common = lengths[wanted.length];
  return common && (2 * common) / (found.length + wanted.length);
}

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten'.split(' ');

/** Dropping apostrophes makes a contraction equal to its misspelling, as the official table of them does. */
function vqaForm(text: string): string {
  const bare = text.toLowerCase().replace(/['’]|(?<=\d),(?=\d)|\.(?!\d)/g, '');
  const words = bare.split(/[^\p{L}\p{N}.:%$&]+/u).filter((word) => word && !['a', 'an', 'the'].includes(word));
  return words
    .map((word) => (word === 'none' ? 0 : NUMBER_WORDS.includes(word) ? NUMBER_WORDS.indexOf(word) : word))
    .join(' ');
}

/** VQA accuracy: an answer that three people gave is fully right, averaged over the ways to leave one person out. */
export function vqaAccuracy(answer: string, golds: string[]): number {
  const matches = golds.map((gold) => Number(vqaForm(gold) === vqaForm(answer)));
  const total = matches.reduce((sum, match) => sum + match, 0);
  // With so few answers, the formula could never give 1.
  if (golds.length <= 3) return Math.min(total, 1);
  return matches.reduce((sum, own) => sum + Math.min(1, (total - own) / 3), 0) / golds.length;
}
