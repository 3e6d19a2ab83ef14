import { seededRandom } from '../random';

export type Interval = [low: number, high: number];

const Z = 1.959964;
const RESAMPLES = 2000;

export function mean(values: number[]): number | null {
  return values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : null;
}

/** A 95% interval for a mean score: Wilson's if every score is 0 or 1, and the percentile bootstrap otherwise. */
export function scoreInterval(scores: number[]): Interval | null {
  const share = mean(scores);
  if (share === null) return null;
  if (scores.some((score) => score !== 0 && score !== 1)) return scores.length > 1 ? bootstrap(scores) : [0, 1];
  const n = scores.length;
  const centre = (share + Z ** 2 / (2 * n)) / (1 + Z ** 2 / n);
  const margin = (Z / (1 + Z ** 2 / n)) * Math.sqrt((share * (1 - share)) / n + Z ** 2 / (4 * n ** 2));
  return [Math.min(share, Math.max(0, centre - margin)), Math.max(share, Math.min(1, centre + margin))];
}

/**
 * A 95% interval for the mean of item-by-item differences. For right-or-wrong scores it is Bonett and Price's adjusted
 * Wald interval, which stays open even when two methods agree on every item.
 */
export function differenceInterval(differences: number[]): Interval {
  if (!differences.every(Number.isInteger)) return differences.length > 1 ? bootstrap(differences) : [-1, 1];
  const n = differences.length + 2;
  const [wins, losses] = [1, -1].map((sign) => (differences.filter((value) => value === sign).length + 1) / n);
  const margin = Z * Math.sqrt((wins + losses - (wins - losses) ** 2) / n);
  return [Math.max(-1, wins - losses - margin), Math.min(1, wins - losses + margin)];
}

function bootstrap(values: number[]): Interval {
  const random = seededRandom(1);
  const resample = () => values.reduce((sum) => sum + values[Math.floor(random() * values.length)], 0) / values.length;
  const means = Float64Array.from({ length: RESAMPLES }, resample).sort();
  return [means[RESAMPLES * 0.025], means[RESAMPLES * 0.975 - 1]];
}
