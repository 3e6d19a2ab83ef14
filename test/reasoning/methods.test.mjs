import { describe, expect, test } from 'vitest';
import { areaOf, contains } from '../../src/image/box';
import { blankScene, END, say, scriptedModel, traceOf, words } from '../support/scripted-model.mjs';

const line = (name) => words(` ${name} a b c d e f g h.\n`);
const lines = (...names) => names.flatMap(line);
const firstWords = ({ steps }) => steps.map(({ text }) => text.split(' ')[0]);
const regionCounts = ({ steps }) => steps.map(({ regions }) => regions.length);
const on =
  (...cells) =>
  (_state, cell) =>
    cells.includes(cell) ? 10 - cells.indexOf(cell) : 1;
const isNeutral = ({ asked }) => asked.includes('Describe the image.');
const hasCloseUp = ({ asked }) => asked.split('[').length > 2;

describe('icot-paper', () => {
  const paper = (script, options) => traceOf(scriptedModel(script), { method: 'icot-paper', ...options });

  test('puts the best patches back after the signal, in row-major order, and shows them with the next step', async () => {
    const model = scriptedModel({ next: say(...lines('One', 'Two')), attend: on(50, 9, 3) });
    const trace = await traceOf(model, { method: 'icot-paper', patchCount: 3 });
    expect(trace.steps[0].regions).toEqual([]);
    expect(trace.steps[1].regions.map(({ box }) => box)).toEqual([
      [300, 0, 400, 100],
      [100, 100, 200, 200],
      [200, 600, 300, 700],
    ]);
    expect(trace.steps[1].focus).toEqual({ image: 0, point: [250, 650], cell: [200, 600, 300, 700] });
    expect(model.log.states.at(-1).text).toContain(
      "Let's think step by step.\nAssistant: One a b c d e f g h.\n{3,9,50} Two",
    );
  });

  test("chooses by the signal token's attention, not the step's", async () => {
    const attend = (state, cell) => on(state.said.endsWith('\n') ? 7 : 20)(state, cell);
    const { steps } = await paper({ next: say(...lines('One', 'Two')), attend }, { patchCount: 1 });
    expect(steps[1].regions[0].box).toEqual([700, 0, 800, 100]);
  });

  test.each([
    ['merged with a full stop', ['.\n'], '\n'],
    ['doubled', ['\n\n'], '\n'],
    ['cut across two tokens', [' ST', 'OP'], 'STOP'],
  ])('finds a signal that is %s', async (_name, ending, signalToken) => {
    const trace = await paper({ next: say(...words(' One a b c d e f g'), ...ending, ' Two') }, { signalToken });
    expect(firstWords(trace)).toEqual(['One', 'Two']);
  });

  test('passes over a signal in the first seven tokens of a step, and looks three times at most', async () => {
    const trace = await paper({ next: say(' Short.\n', ...lines('One', 'Two', 'Three', 'Four', 'Five')) });
    expect(trace.steps[0].text).toBe('Short.\n One a b c d e f g h.');
    expect(regionCounts(trace)).toEqual([0, 4, 4, 4, 0]);
  });

  test('ends by asking the question again', async () => {
    const next = (state) => (state.asked === 'Why?' ? say(' Because.') : say(...lines('One')))(state);
    expect((await paper({ next })).answer).toBe('Because.');
  });
});

describe('icot', () => {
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
    expect(model.log.states.at(-1).text).toBe(`User:[0,0,800,800][${box}]Why?\nAssistant: Right.`);
  });

  test('ignores a cell that draws attention whatever is asked', async () => {
    const attend = (state, cell) => (cell === 63 ? 100 : isNeutral(state) ? 1 : on(9)(state, cell));
    const { steps } = await traceOf(scriptedModel({ next: say(' Yes.'), attend }));
    expect(steps[0].focus.point).toEqual([150, 150]);
  });

  test('looks before each of the first three steps, each time somewhere new, and reads each image once', async () => {
    const attend = (state, cell) => (isNeutral(state) ? 1 : on(0, 63, 7)(state, cell));
    const model = scriptedModel({ next: say(...lines('One', 'Two', 'Three', 'Four')), attend });
    const trace = await traceOf(model);
    expect(trace.steps.map(({ focus }) => focus?.point)).toEqual([[50, 50], [750, 750], [750, 50], undefined]);
    expect(trace.answer).toBe(lines('One', 'Two', 'Three', 'Four').join('').trim());
    expect(model.log.appended).toBe(4 * 64);
    expect(model.log.live).toBe(0);
  });

  test('the signal decides when it looks, and the patch count how much', async () => {
    const script = { next: say(...words(' One a b c d e f g; Two a b')) };
    expect(regionCounts(await traceOf(scriptedModel(script)))).toEqual([1]);
    const { steps } = await traceOf(scriptedModel(script), { signalToken: ';', patchCount: 4 });
    expect(steps.map(({ regions }) => areaOf(regions[0].box))).toEqual([40_000, 40_000]);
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
});

test('direct answers without steps', async () => {
  expect(await traceOf(scriptedModel({ next: say(' Just', ' so.') }), { method: 'direct' })).toMatchObject({
    steps: [],
    answer: 'Just so.',
  });
});

describe.each(['icot', 'icot-paper', 'direct'])('%s', (method) => {
  test('ends at the token limit and says so', async () => {
    const trace = await traceOf(scriptedModel({ next: say(...lines('One', 'Two')) }), { method, maxTokens: 3 });
    expect(trace).toMatchObject({ finish: 'length', answer: 'One a b' });
  });

  test('is complete when its turn ends exactly at the limit', async () => {
    expect((await traceOf(scriptedModel({ next: say(' a', ' b') }), { method, maxTokens: 2 })).finish).toBe('complete');
  });

  test('ends a loop that spans steps and says so', async () => {
    const trace = await traceOf(scriptedModel({ next: say(...lines(...new Array(40).fill('Again'))) }), { method });
    expect(trace.finish).toBe('loop');
    expect(trace.answer.length).toBeLessThan(140);
  });
});
