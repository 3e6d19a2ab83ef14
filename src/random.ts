/** Uniform in [0, 1). */
export type Random = () => number;

/** A counter put through an integer hash, so that neighbouring seeds give unrelated streams. */
export function seededRandom(seed: number): Random {
  let counter = scramble(seed);
  return () => scramble((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

/** Mixes a text into a seed, so that one seed does not make the same choice for every question. */
export function seedFor(seed: number, text: string): number {
  return [...text].reduce((mixed, character) => scramble(mixed ^ character.charCodeAt(0)), scramble(seed + 1));
}

function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
