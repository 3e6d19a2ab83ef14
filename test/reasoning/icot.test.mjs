import { expect, test } from 'vitest';
import { areaOf, contains } from '../../src/image/box';
import {
  blankScene,
  END,
  firstWords,
  lines,
  on,
  regionCounts,
  say,
  scriptedModel,
  traceOf,
  words,
} from '../support/scripted-model.mjs';

const WHOLE = '[0,0,800,800]';
const isNeutral = ({ asked }) => asked.includes('Describe the image.');
const hasCloseUp = ({ asked }) => asked.replace(WHOLE, '').includes('[');
const isCloseUpAlone = ({ asked }) => !asked.includes(WHOLE);

test('answers a one-line question from a close-up, and never shows the guess made before it', async () => {
  const model = scriptedModel({
    next: (state) => say(hasCloseUp(state) ? ' Right.' : ' Guess.')(state),
    attend: (state, cell) => (isNeutral(state) ? 1 : on(27)(state, cell)),
  });
  const { steps, answer, finish } = await traceOf(model);
  expect({ answer, finish, texts: steps.map(({ text }) => text) }).toEqual({
    answer: 'Right.',
    finish: 'complete',
    texts: ['Right.'],
  });
  const [{ box }] = steps[0].regions;
  expect(contains(box, [350, 350])).toBe(true);
  expect(model.log.states.slice(-2).map(({ text }) => text)).toEqual([
    `User:${WHOLE}[${box}]Why?\nAssistant: Right.`,
    `User:[${box}]Why?\nAssistant: Right.`,
  ]);
});

test('writes the word that the close-up alone and the whole conversation both allow', async () => {
  const next = (state) =>
    state.said ? END : isCloseUpAlone(state) ? { ' 17': 0, ' 71': -1 } : { ' 11': 0, ' 71': -1 };
  expect((await traceOf(scriptedModel({ next }))).answer).toBe('71');
});

test('lets the close-up alone finish a word, but not add one to a finished answer', async () => {
  const next = (state) => {
    const more = { '': ' 4', ' 4': '2', ' 42': ' and' }[state.said] ?? END;
    return isCloseUpAlone(state) || !state.said ? more : { [END]: 0, [more]: -1 };
  };
  expect((await traceOf(scriptedModel({ next }))).answer).toBe('42');
});

test('says that it is unsure of a short answer whose word was a toss-up, but not of its full stop', async () => {
  const unsureWith = async (first, second) => {
    const next = ({ said }) => (said ? (said.length > 2 ? END : second) : first);
    return (await traceOf(scriptedModel({ next }))).unsure;
  };
  expect(await unsureWith({ ' 1': 0, ' 7': -0.1, ' 4': -0.1 }, '.')).toBe(true);
  expect(await unsureWith(' 1', { '.': 0, '!': -0.1, ',': -0.1 })).toBeUndefined();
});

test('ends a step of a long paragraph with its sentence, unless another signal was chosen', async () => {
  const sentence = (name) => words(` ${name} a b c d e f g h i j.`);
  const script = { next: say(...['One', 'Two', 'Three'].flatMap(sentence)) };
  expect(firstWords(await traceOf(scriptedModel(script)))).toEqual(['One', 'Three']);
  expect(firstWords(await traceOf(scriptedModel(script), { signalToken: ';' }))).toEqual(['One']);
});

test.each([
  ['Explain this diagram.', 3],
  ['Describe it briefly.', 1],
  ['What is the description?', 1],
])('a model that would stop after each sentence answers "%s" with %i looks', async (text, looks) => {
  const next = ({ said }) => (said ? { [END]: 0, ' More.': -1 } : ' First.');
  expect(regionCounts(await traceOf(scriptedModel({ next }), {}, { text }))).toEqual(new Array(looks).fill(1));
});

test('passes over a blank cell for a less attended one with something in it', async () => {
  const scene = blankScene();
  for (let y = 520; y < 580; y++) scene.picture.rgb.fill(255, 3 * (800 * y + 520), 3 * (800 * y + 580));
  const attend = (state, cell) => (isNeutral(state) ? 1 : on(9, 45)(state, cell));
  const { steps } = await traceOf(scriptedModel({ next: say(' Yes.'), attend }), {}, { images: [scene] });
  expect(steps[0].focus.point).toEqual([550, 550]);
});

test('a second question on a picture does not read its overview again, and another picture is not mistaken for it', async () => {
  const [model, bookmark, scene] = [scriptedModel({ next: say(' Yes.') }), {}, blankScene()];
  const cellsRead = async (images) => {
    model.log.appended = 0;
    await traceOf(model, {}, { images }, bookmark);
    return model.log.appended / 64;
  };
  expect([await cellsRead([scene]), await cellsRead([scene]), await cellsRead([scene])]).toEqual([3, 2, 2]);
  expect(await cellsRead([blankScene()])).toBe(3);
  expect(model.log.live).toBe(1);
});

test('ignores a cell that draws attention whatever is asked', async () => {
  const attend = (state, cell) => (cell === 63 ? 100 : isNeutral(state) ? 1 : on(9)(state, cell));
  const { steps } = await traceOf(scriptedModel({ next: say(' Yes.'), attend }));
  expect(steps[0].focus.point).toEqual([150, 150]);
});

test('looks before each of the first three steps, each time somewhere new, and reads the overview once', async () => {
  const attend = (state, cell) => (isNeutral(state) ? 1 : on(0, 63, 7)(state, cell));
  const model = scriptedModel({ next: say(...lines('One', 'Two', 'Three', 'Four')), attend });
  const trace = await traceOf(model);
  expect(trace.steps.map(({ focus }) => focus?.point)).toEqual([[50, 50], [750, 750], [750, 50], undefined]);
  expect(trace.answer).toBe(lines('One', 'Two', 'Three', 'Four').join('').trim());
  expect(model.log.appended).toBe((1 + 3 * 2) * 64);
  expect(model.log.live).toBe(0);
});

test('the signal decides when it looks, and the patch count how much', async () => {
  const script = { next: say(...words(' One a b c d e f g; Two a b')) };
  expect(regionCounts(await traceOf(scriptedModel(script)))).toEqual([1]);
  const { steps } = await traceOf(scriptedModel(script), { signalToken: ';', patchCount: 4 });
  expect(steps.map(({ regions }) => Math.round(areaOf(regions[0].box) / 10_000))).toEqual([4, 4]);
});

test('shows a region even when the model would say nothing', async () => {
  expect(regionCounts(await traceOf(scriptedModel({ next: () => END })))).toEqual([1]);
});

test('names the image that it looked at', async () => {
  const model = scriptedModel({
    next: say(' Yes.'),
    attend: (state, cell) => (!isNeutral(state) && cell === 69 ? 9 : 1),
  });
  const see = model.see;
  let offset = -64;
  model.see = async (...view) => {
    offset += 64;
    const seen = await see(...view);
    for (const cell of seen.cells) cell.index += offset;
    return seen;
  };
  const { steps } = await traceOf(model, {}, { images: [blankScene(), blankScene()] });
  expect(steps[0]).toMatchObject({ regions: [{ image: 1 }], focus: { image: 1, point: [550, 50] } });
});

test('random attention follows the seed', async () => {
  const focusFor = async (seed) =>
    (await traceOf(scriptedModel({ next: say(' Yes.') }), { attention: 'random', seed })).steps[0].focus;
  expect(await focusFor(1)).toEqual(await focusFor(1));
  expect(await focusFor(1)).not.toEqual(await focusFor(2));
});
