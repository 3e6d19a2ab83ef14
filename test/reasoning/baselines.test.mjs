import { describe, expect, test } from 'vitest';
import { withDots } from '../../src/image/dots';
import { Picture } from '../../src/image/picture';
import { seededRandom } from '../../src/random';
import { METHOD_NAMES } from '../../src/reasoning/options';
import { nucleusSampler } from '../../src/reasoning/sampling';
import { blankScene, END, say, scriptedModel, traceOf, words } from '../support/scripted-model.mjs';

const TWO_LINES = words(' One a b c d e f g h.\n Two.');
const lastText = (model) => model.log.states.at(-1).text;

test('cot writes steps and never looks, whatever --insert says', async () => {
  const { steps } = await traceOf(scriptedModel({ next: say(...TWO_LINES) }), { method: 'cot', insert: 'patches' });
  expect(steps.map(({ regions }) => regions)).toEqual([[], []]);
});

test('ccot answers with its scene graph pasted in', async () => {
  const model = scriptedModel({ next: ({ said }) => (said.endsWith('"') ? 'cat"}]}' : said ? END : ' A cat.') });
  const trace = await traceOf(model, { method: 'ccot' });
  expect(trace).toMatchObject({
    steps: [{ label: 'Scene graph', text: '{"objects": [{"name": "cat"}]}' }],
    answer: 'A cat.',
  });
  expect(lastText(model)).toMatch(/^User:\[0,0,800,800\]Scene graph: \{"objects": \[\{"name": "cat"\}\]\}\n.*\nWhy\?/);
});

test('ddcot splits without the image, gives it only to the parts that need it, and concludes from the pairs', async () => {
  const model = scriptedModel({
    next({ asked, said }) {
      const hasImage = asked.startsWith('[');
      if (asked.includes('List simpler')) return hasImage ? END : said.endsWith('1.') ? ' Colour?' : ' Law?';
      if (asked.includes('yes or no')) return asked.includes('Colour') ? ' Yes' : ' No';
      return said ? END : hasImage ? ' Seen.' : ' Known.';
    },
  });
  const { steps } = await traceOf(model, { method: 'ddcot' });
  expect(steps.map(({ label, text }) => [label, text])).toEqual([
    ['Sub-questions', 'Colour? (needs the image)\nLaw? (needs no image)'],
    ['Sub-answers', 'Colour? Seen.'],
    ['Sub-answers', 'Law? Known.'],
  ]);
  expect(lastText(model)).toMatch(/^User:\[0,0,800,800\].*\nColour\? Seen\.\nLaw\? Known\.\n/);
});

describe('scaffold', () => {
  test('draws 36 dots at sevenths, each against its pixel, on a copy', () => {
    const rgb = new Uint8Array(700 * 700 * 3).fill(220, 0, 700 * 350 * 3);
    const dotted = withDots(new Picture(rgb, 700, 700)).rgb;
    const dots = [1, 2, 3, 4, 5, 6].map((row) =>
      [1, 2, 3, 4, 5, 6].map((column) => dotted[(row * 100 * 700 + column * 100) * 3]),
    );
    expect(dots).toEqual([0, 0, 0, 255, 255, 255].map((ink) => new Array(6).fill(ink)));
    expect([rgb[(100 * 700 + 100) * 3], dotted[(50 * 700 + 50) * 3]]).toEqual([220, 220]);
  });

  test('gives the model the dotted image, and explains the dots', async () => {
    const model = scriptedModel({ next: say(' Fine.') });
    const [{ see }, pictures] = [model, []];
    model.see = (picture, box) => pictures.push(picture) && see(picture, box);
    const { steps } = await traceOf(model, { method: 'scaffold' });
    expect(pictures.map(({ rgb }) => rgb.includes(255))).toEqual([true]);
    expect(steps[0].picture).toMatch(/^data:image/);
    expect(lastText(model)).toContain('(row,column)');
  });
});

test.each(METHOD_NAMES)("%s answers multiple choice by the options' logits", async (method) => {
  const next = ({ asked, said }) =>
    asked.endsWith('with the letter.') && said === 'Answer:'
      ? { ' D': 5, ' B': 1, ' A': 0 }
      : said.endsWith('Hm.')
        ? END
        : ' Hm.';
  const { answer } = await traceOf(scriptedModel({ next }), { method }, { choices: ['red', 'green', 'blue'] });
  expect(answer).toBe('green');
});

describe('a demonstration', () => {
  const demonstration = {
    images: [blankScene()],
    question: 'How?',
    steps: [{ text: 'Like so.', regions: [{ image: 0, box: [100, 100, 300, 210] }] }],
    answer: 'Thus.',
  };
  async function sequenceOf(method, options) {
    const model = scriptedModel({
      next: ({ said }) => say(...TWO_LINES)({ said: said.split(/need to|shows|see that|"|\d\./).at(-1) }),
    });
    const images = [blankScene()];
    await traceOf(
      model,
      { method, patchCount: 2, ...options },
      { images, demonstration: { ...demonstration, images: [blankScene()] } },
    );
    return model.log.states.findLast(({ text }) => text.startsWith('User:[0,0,800,800]')).text;
  }

  test.each(METHOD_NAMES)('comes before the question with %s', async (method) => {
    expect(await sequenceOf(method)).toMatch(/^User:\[0,0,800,800\].*How\?.*Thus\..*\nUser:\[0,0,800,800\].*Why\?/s);
  });

  test("holds its regions in the method's own form", async () => {
    expect(await sequenceOf('icot-paper')).toContain('Assistant:{9,10}Like so.');
    expect(await sequenceOf('icot-paper', { insert: 'kv-copy' })).toMatch(
      /\{9,10 copied\}Like so\..*\{0,1 copied\} Two/s,
    );
    expect(await sequenceOf('icot')).toContain('[0,0,800,800][100,100,300,210]How?\nAssistant:Like so.\nThus.');
    expect(await sequenceOf('staged')).toContain('<REASONING> Like so. </REASONING>\n<CONCLUSION> Thus. </CONCLUSION>');
    expect(await sequenceOf('cot')).toContain('Assistant:Like so.');
  });

  test("the paper's ablations each change their own part", async () => {
    const insertions = async (options) => (await sequenceOf('icot-paper', options)).match(/\{[\d,]+\}/g);
    const [randomPatches] = await insertions({ demoRegions: 'random' });
    expect(randomPatches).toMatch(/^\{(?!9,10)\d+,\d+\}$/);
    expect(await insertions({})).toEqual(['{9,10}', '{0,1}']);
    expect(await insertions({ insert: 'none' })).toEqual(['{9,10}']);
    expect(await insertions({ demoRegions: 'random' })).toEqual([randomPatches, '{0,1}']);
    expect(await insertions({ insert: 'none', demoRegions: 'random' })).toEqual([randomPatches]);
  });
});

test('sampling follows the temperature, and never leaves the nucleus', () => {
  const sample = nucleusSampler(seededRandom(1), 0.5, 0.9);
  const logits = Float32Array.from([0.05, 0.6, 0.35], (chance) => 0.5 * Math.log(chance));
  const counts = [0, 0, 0];
  for (let draw = 0; draw < 4000; draw++) counts[sample(logits)]++;
  expect([counts[0], counts[1] / 4000]).toEqual([0, expect.closeTo(0.6 / 0.95, 1.4)]);
});
