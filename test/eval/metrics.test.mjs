import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdsText, relaxedMatch, rougeL, vqaAccuracy } from '../../src/eval/metrics/answers';
import { ciderScorer } from '../../src/eval/metrics/cider';
import { areaShare, covers, pointsAt } from '../../src/eval/metrics/regions';
import { differenceInterval, scoreInterval } from '../../src/eval/statistics';
import { contains } from '../../src/image/box';
import cases from '../fixtures/metrics.json';

test.each(cases)(
  'ROUGE-L and CIDEr of $answer agree with rouge-score and pycocoevalcap',
  ({ answer, references, ...expected }) => {
    expect(references.map((reference) => rougeL(answer, reference))).toEqual(
      expected.rougeL.map((value) => expect.closeTo(value, 9)),
    );
    const cider = ciderScorer(cases.map((other) => other.references));
    expect(10 * cider(answer, references)).toBeCloseTo(expected.cider, 9);
  },
);

test.each([
  ['Mali.', 'mali', true],
  ['105', '100', true],
  ['105.1', '100', false],
  ['-95.', '-100', true],
  ['$1,200.', '1200', true],
  ['46%', '46', true],
  ['0', '0', true],
  ['', '0', false],
  ['12 or 13', '12', false],
  ['It is Mali', 'Mali', false],
])('relaxed accuracy: %j against %j is %s', (answer, gold, isRight) =>
  expect(relaxedMatch(answer, gold)).toBe(isRight),
);

test('contains ignores case and spaces, and nothing else', () => {
  expect([holdsText('On 19 mar 2018.', '19 MAR2018'), holdsText('42,40', '42.40')]).toEqual([true, false]);
});

test('VQA accuracy leaves each person out in turn, and normalises articles, numbers and punctuation', () => {
  const golds = (matching) => Array.from({ length: 10 }, (_, index) => (index < matching ? '2 dogs' : 'cats'));
  const scores = [0, 1, 2, 3, 4].map((matching) => vqaAccuracy('The two dogs.', golds(matching)));
  expect(scores).toEqual([0, 0.3, 0.6, 0.9, 1].map((value) => expect.closeTo(value)));
});

const traceWith = (boxes, point) => ({
  images: [{ width: 20, height: 20 }],
  steps: [{ regions: [] }, { regions: boxes.map((box) => ({ box })), focus: point && { point, cell: [0, 0, 4, 2] } }],
});

test('pointing allows half a cell, and coverage needs 90% in one region', () => {
  const gold = [[10, 10, 20, 12]];
  expect([[8, 9], [7.9, 9], [8, 8.9], undefined].map((point) => pointsAt(traceWith([], point), gold))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  const regionSets = [
    [[11, 0, 20, 20]],
    [[12, 0, 20, 20]],
    [
      [10, 0, 15, 20],
      [15, 0, 20, 20],
    ],
  ];
  expect(regionSets.map((boxes) => covers(traceWith(boxes), gold))).toEqual([true, false, false]);
});

test('area counts a pixel under several regions once', () => {
  const edge = fc.nat(10);
  const box = fc
    .tuple(edge, edge, edge, edge)
    .map(([left, top, width, height]) => [left, top, left + width, top + height]);
  const property = fc.property(fc.array(box, { maxLength: 5 }), (boxes) => {
    const pixels = Array.from({ length: 400 }, (_, i) => [i % 20, Math.floor(i / 20)]);
    expect(areaShare(traceWith(boxes))).toBe(
      pixels.filter((pixel) => boxes.some((one) => contains(one, pixel))).length / 400,
    );
  });
  fc.assert(property, { seed: 1 });
});

test("right-or-wrong scores get Wilson's interval, and others one near the normal's", () => {
  const repeat = (count, value) => new Array(count).fill(value);
  expect(scoreInterval([...repeat(8, 1), 0, 0])).toEqual([expect.closeTo(0.4902, 3), expect.closeTo(0.9433, 3)]);
  // The standard error is 0.1 / √100.
  expect(scoreInterval([...repeat(50, 0.4), ...repeat(50, 0.6)])).toEqual([
    expect.closeTo(0.4804, 2),
    expect.closeTo(0.5196, 2),
  ]);
  expect(differenceInterval([...repeat(12, 1), ...repeat(2, -1), ...repeat(34, 0)])).toEqual([
    expect.closeTo(0.0533, 3),
    expect.closeTo(0.3467, 3),
  ]);
});
