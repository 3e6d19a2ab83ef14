const ORDERS = [1, 2, 3, 4];
const LENGTH_SIGMA = 6;

/** Lower case without punctuation, with clitics apart, as the Penn Treebank tokeniser leaves ordinary captions. */
function wordsOf(caption: string): string[] {
  const apart = caption.toLowerCase().replace(/(?<=\w)(n't|'(s|re|ve|ll|d|m))\b/g, ' $1');
  return apart.match(/n't|'(?:s|re|ve|ll|d|m)\b|\d+(?:[.,:]\d+)+|[\p{L}\p{N}]+(?:[-/'][\p{L}\p{N}]+)*|[&%$#]/gu) ?? [];
}

function countGrams(words: string[], order: number): Map<string, number> {
  const counts = new Map<string, number>();
  for (let end = order; end <= words.length; end++) {
    const gram = words.slice(end - order, end).join(' ');
    counts.set(gram, (counts.get(gram) ?? 0) + 1);
  }
  return counts;
}

/**
 * CIDEr-D, from 0 to 1: a tenth of what `pycocoevalcap` prints. A phrase weighs more the rarer it is among all the
 * items' references, so an item's score depends on the set.
 */
export function ciderScorer(allReferences: string[][]): (answer: string, references: string[]) => number {
  const itemsWith = new Map<string, number>();
  for (const references of allReferences) {
    const grams = references
      .map(wordsOf)
      .flatMap((words) => ORDERS.flatMap((order) => [...countGrams(words, order).keys()]));
    for (const gram of new Set(grams)) itemsWith.set(gram, (itemsWith.get(gram) ?? 0) + 1);
  }

  function similarity(found: string[], wanted: string[], order: number): number {
    const [a, b] = [found, wanted].map(
      (words) =>
        new Map(
          [...countGrams(words, order)].map(([gram, count]) => [
            gram,
            count * Math.log(allReferences.length / (itemsWith.get(gram) ?? 1)),
          ]),
        ),
    );
    const clipped = [...b].reduce((sum, [gram, weight]) => sum + Math.min(a.get(gram) ?? 0, weight) * weight, 0);
    const lengthPenalty = Math.exp(-((found.length - wanted.length) ** 2) / (2 * LENGTH_SIGMA ** 2));
    return clipped && (lengthPenalty * clipped) / (Math.hypot(...a.values()) * Math.hypot(...b.values()));
  }

  return (answer, references) => {
    const parts = references.flatMap((reference) =>
      ORDERS.map((order) => similarity(wordsOf(answer), wordsOf(reference), order)),
    );
    return parts.reduce((sum, part) => sum + part, 0) / parts.length;
  };
}
