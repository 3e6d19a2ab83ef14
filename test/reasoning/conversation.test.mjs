import { describe, expect, test } from 'vitest';
import { METHOD_NAMES } from '../../src/reasoning/options';
import { blankScene, lines, on, say, scriptedModel, traceOf } from '../support/scripted-model.mjs';

const exchange = (question, answer, imageCount = 1) => ({ question, answer, imageCount });
const talker = () => scriptedModel({ next: say(...lines('One', 'Two', 'Three')), attend: on(27) });

describe('a follow-up', () => {
  test.each(METHOD_NAMES)('in %s comes after the earlier turns', async (method) => {
    const model = talker();
    await traceOf(model, { method, maxTokens: 30 }, { text: 'Why?', earlier: [exchange('What?', 'That.')] });
    expect(model.log.states.at(-1).text).toMatch(/^User:(\[0,0,800,800\])?What\?\nAssistant:That\.\nUser:.*Why\?/s);
    expect(model.log.live).toBe(0);
  });

  test('reads no image again, and shows a new one where it was added', async () => {
    const [model, bookmark, images] = [scriptedModel({ next: say('That.') }), {}, [blankScene()]];
    const ask = (question) => traceOf(model, { method: 'direct' }, { images, ...question }, bookmark);
    await ask({ text: 'What?' });
    await ask({ text: 'Why?', earlier: [exchange('What?', 'That.')] });
    expect(model.log.appended).toBe(64);
    await ask({ text: 'And?', images: [...images, blankScene()], earlier: [exchange('What?', 'That.')] });
    expect([model.log.appended, model.log.states.at(-1).asked]).toEqual([128, '[0,0,800,800]And?']);
  });

  test('that outgrows the context says what was dropped, and still has the image', async () => {
    const model = Object.assign(scriptedModel({ next: say('Yes.') }), { contextLength: 400 });
    const earlier = ['First?', 'Second?', 'Third?'].map((question) => exchange(question, 'word '.repeat(80)));
    const { notices } = await traceOf(model, { method: 'direct', maxTokens: 10 }, { earlier });
    expect(notices).toEqual([expect.stringMatching(/400 tokens.*first 2 questions.*"Second\?"/)]);
    expect(model.log.states.at(-1).text).toMatch(/^User:\[0,0,800,800\]Third\?/);
  });
});

test.each(['icot', 'icot-paper'])(
  '%s sees only the region that was asked about, and looks only there',
  async (method) => {
    const model = talker();
    const { steps } = await traceOf(model, { method }, { region: { image: 0, box: [100, 200, 700, 600] } });
    expect(model.log.states.at(-1).text).not.toContain('[0,0,800,800]');
    const boxes = steps.flatMap(({ regions }) => regions.map(({ box }) => box));
    expect(boxes.length).toBeGreaterThan(0);
    expect(
      boxes.filter(([left, top, right, bottom]) => left < 100 || top < 200 || right > 700 || bottom > 600),
    ).toEqual([]);
  },
);

test.each(['icot', 'icot-paper'])('a correction in %s changes that step and none before it', async (method) => {
  const region = { image: 0, box: [600, 700, 700, 800] };
  const before = await traceOf(talker(), { method });
  const after = await traceOf(talker(), { method }, { corrections: [{ step: 1, region }] });
  expect(after.steps.slice(0, 2)).toMatchObject([before.steps[0], { corrected: true, regions: [region] }]);
});
