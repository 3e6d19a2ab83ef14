import { describe, expect, test } from 'vitest';
import { firstWords, lines, on, regionCounts, say, scriptedModel, traceOf, words } from '../support/scripted-model.mjs';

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
