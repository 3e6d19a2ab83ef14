import type { Random } from '../random';

/** Chooses the next token. */
export type Sampler = (logits: Float32Array) => number;

export function argMax(values: ArrayLike<number>): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}

export function softmax(logits: number[]): number[] {
  const top = logits[argMax(logits)];
  const weights = logits.map((logit) => Math.exp(logit - top));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** Tokens this far below the best, in units of the temperature, are too unlikely to reach the nucleus. */
const NEGLIGIBLE = 16;

export function chanceOf(id: number, logits: Float32Array): number {
  let total = 0;
  for (let other = 0; other < logits.length; other++) {
    if (logits[other] > logits[id] - NEGLIGIBLE) total += Math.exp(logits[other] - logits[id]);
  }
  return 1 / total;
}

/** Favours the tokens that both sets of logits allow. */
export function meanOf(logits: Float32Array, others: Float32Array): Float32Array {
  const mean = new Float32Array(logits.length);
  for (let id = 0; id < mean.length; id++) mean[id] = (logits[id] + others[id]) / 2;
  return mean;
}

/** Draws from the fewest tokens that together have a probability of `topP`. */
export function nucleusSampler(random: Random, temperature: number, topP: number): Sampler {
  return (logits) => {
    const floor = logits[argMax(logits)] - NEGLIGIBLE * temperature;
    const ids: number[] = [];
    for (let id = 0; id < logits.length; id++) if (logits[id] >= floor) ids.push(id);
    ids.sort((a, b) => logits[b] - logits[a]);
    let mass = 0;
    const cumulative = softmax(ids.map((id) => logits[id] / temperature)).map((chance) => (mass += chance));
    const draw = random() * (cumulative.find((sum) => sum >= topP) ?? mass);
    return ids[cumulative.findIndex((sum) => sum > draw)];
  };
}
