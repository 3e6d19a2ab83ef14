import type { Item, MetricName } from '../item';
import { holdsText, relaxedMatch, rougeL, vqaAccuracy } from './answers';
import { ciderScorer } from './cider';

type Score = (answer: string, golds: string[]) => number;

const best =
  (compare: (answer: string, gold: string) => number | boolean): Score =>
  (answer, golds) =>
    Math.max(...golds.map((gold) => Number(compare(answer, gold))));

/** These compare whole answers, so their questions ask for a bare one. */
export const wantsBriefAnswer = ({ metric }: Item): boolean => metric === 'relaxed' || metric === 'vqa';

/** Scores answers to these items from 0 to 1. An item without an answer has no score. */
export function scorerFor(items: Item[]): (item: Item, answer: string | undefined) => number | undefined {
  const metrics: Record<MetricName, Score> = {
    choice: best((answer, gold) => answer === gold),
    relaxed: best(relaxedMatch),
    contains: best(holdsText),
    'rouge-l': best(rougeL),
    vqa: vqaAccuracy,
    cider: ciderScorer(items.filter(({ metric }) => metric === 'cider').map(({ answers }) => answers)),
  };
  return ({ metric, answers }, answer) => metric && (answer === undefined ? 0 : metrics[metric](answer, answers));
}
