/** Shorter runs are ordinary: a row of zeros, a table's rule. */
const MIN_LOOP_CHARACTERS = 120;
const MIN_REPEATS = 3;

/** Whether a text ends in one passage written over and over. Renumbering a list's item does not make it new. */
export function endsInLoop(text: string): boolean {
  const plain = text.replace(/^\s*\d+[.)]/gm, '');
  for (let period = 1; period * MIN_REPEATS <= plain.length; period++) {
    const needed = Math.max(period * MIN_REPEATS, MIN_LOOP_CHARACTERS);
    let run = period;
    while (run < needed && run < plain.length && plain.at(-1 - run) === plain.at(-1 - run + period)) run++;
    if (run >= needed) return true;
  }
  return false;
}

/**
 * Whether the newest token completes the signal. Matched on text, because tokenizers merge a line break into `.\n`
 * and `\n\n`, and may cut a longer signal anywhere.
 */
export function completesSignal(before: string, added: string, signal: string): boolean {
  return (before + added).includes(signal, Math.max(0, before.length - signal.length + 1));
}

/** Decided by what follows, so that the point in "3.7" ends nothing. */
export function startsNewSentence(before: string, added: string): boolean {
  return before.endsWith('\n') || (/[.!?]["')]?$/.test(before) && /^\s/.test(added));
}

/** Where a closer starts in a text, or may be about to. From there on, the text is held back. */
export function findCloser(text: string, closers: string[]): { at: number; isWhole: boolean } {
  const places = closers.map((closer) => text.indexOf(closer)).filter((place) => place >= 0);
  if (places.length > 0) return { at: Math.min(...places), isWhole: true };
  let at = Math.max(0, text.length - Math.max(0, ...closers.map(({ length }) => length)));
  while (at < text.length && !closers.some((closer) => closer.startsWith(text.slice(at)))) at++;
  return { at, isWhole: false };
}
