import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completesSignal, endsInLoop } from '../../src/reasoning/stopping';

test('a signal is found once, by the piece that completes it, wherever the text is cut', () => {
  const letters = fc.stringMatching(/^[a-c]{0,9}$/);
  const property = fc.property(
    letters,
    letters,
    fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 30 }),
    (head, tail, sizes) => {
      const text = `${head}<=>${tail}`;
      let position = 0;
      const hits = sizes.filter((size) =>
        completesSignal(text.slice(0, position), text.slice(position, (position += size)), '<=>'),
      );
      expect(hits).toHaveLength(1);
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  ['one word', 'So ' + 'very '.repeat(30)],
  ['a sentence', 'The dashboard shows that there are 14 requests per day. '.repeat(3)],
  ['a renumbered item', [1, 2, 3, 4].map((n) => `${n}. The dashboard shows that there are 14 requests.\n`).join('')],
])('repeating %s is a loop', (_name, text) => expect(endsInLoop(text)).toBe(true));

test.each([
  ['a large number', '1' + '0'.repeat(30)],
  ["a table's rule", '| --- '.repeat(10)],
  [
    'rows that differ in their values',
    [12, 18, 9, 31, 14].map((n) => `The number of deploys on that day was ${n}.\n`).join(''),
  ],
])('%s is no loop', (_name, text) => expect(endsInLoop(text)).toBe(false));
