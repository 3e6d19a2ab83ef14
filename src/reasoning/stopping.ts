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
