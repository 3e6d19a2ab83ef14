import { expect, test } from 'vitest';
import { END, say, scriptedModel, traceOf, words } from '../support/scripted-model.mjs';

const OPTIONS = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((quality) => [` q${quality}`, 0]));
const qualities = (text) => [...text.matchAll(/q(\d)/g)].map((match) => Number(match[1]));
const total = (text) => qualities(text).reduce((sum, quality) => sum + quality, 0);
const afterCue = (said) => said.split(/need to|image shows|can see that/).at(-1);

/** Each stage is one word of random quality. The judge prefers higher ones, and has a bias towards option A. */
function randomWriter(chanceOfYes = () => 0.9, write = (written) => (written ? END : OPTIONS)) {
  return scriptedModel({
    next({ asked, said }) {
      if (asked === 'Why?') return said ? END : ' Because.';
      if (asked.includes('Which response')) {
        const [a, b] = asked.split('\nB. ');
        return { ' A': total(a) + 3, ' B': total(b) };
      }
      if (!asked.includes('yes or no')) return write(afterCue(said));
      const chance = chanceOfYes(asked);
      return { ' Yes': Math.log(chance), ' No': Math.log(1 - chance) };
    },
  });
}

const staged = (model, search, options) => traceOf(model, { method: 'staged', search, ...options });
const stagesOf = ({ steps }) => steps.map(({ stage }) => stage);
const FOUR_STAGES = ['summary', 'caption', 'reasoning', 'conclusion'];

test('the host writes each tag and cue, and looks inside the caption and the reasoning', async () => {
  const model = randomWriter();
  const trace = await staged(model, 'none');
  expect(trace.steps.map(({ stage, text, regions }) => [stage, text, regions.length])).toEqual([
    ['summary', 'To answer the question, I need to q1', 0],
    ['caption', 'The image shows q1', 1],
    ['reasoning', 'Looking closely, I can see that q1', 1],
    ['conclusion', 'Because.', 0],
  ]);
  expect(trace.answer).toBe('Because.');
  expect(model.log.states.at(-1).text).toContain(
    'I need to q1 </SUMMARY>\n<CAPTION> The image shows q1 </CAPTION>\n<REASONING>',
  );
});

test("a stage ends at the model's own closer, which is never shown", async () => {
  const model = randomWriter(undefined, (said) => say(' x', ' <', ' y', ' </', 'SUMM', 'ARY>', ' more')({ said }));
  const { steps } = await staged(model, 'none');
  expect(steps[0].text).toBe('To answer the question, I need to x < y');
  expect(model.log.states.at(-1).text).toContain('x < y </SUMMARY>\n<CAPTION>');
});

test.each([
  ['SUMMARY>', 'It is so.'],
  ['/REASONING>', 'It is so.'],
  ['DESCRIPTION>', 'It is so.'],
  ['html>', '<html> more'],
])('an answer that the model would start with <%s is "%s"', async (tag, expected) => {
  const model = scriptedModel({
    next({ asked, said }) {
      if (asked !== 'Why?') return afterCue(said) ? END : ' x';
      if (!said) return { ' <': 0, '<': -1, [END]: -2, ' It': -3 };
      return (said.includes('<') ? say(' <', tag, ' more') : say(' It', ' is so.'))({ said });
    },
  });
  const { answer, steps } = await staged(model, 'none');
  expect([answer, steps.at(-1).text]).toEqual([expected, expected]);
  expect(model.log.live).toBe(0);
});

test('a stage that never ends is cut at its share of the token limit, and the answer still comes', async () => {
  const trace = await staged(
    randomWriter(undefined, (said) => ` w${words(said).length}`),
    'none',
    { maxTokens: 20 },
  );
  expect(trace.steps.map(({ text }) => text.match(/w\d+/g)?.length)).toEqual([2, 5, 11, undefined]);
  expect(trace).toMatchObject({ answer: 'Because.', finish: 'complete' });
});

test("stage search keeps each stage's best candidate despite the judge's bias, and reads no image twice", async () => {
  const model = randomWriter();
  const trace = await staged(model, 'stage');
  expect(stagesOf(trace)).toEqual(FOUR_STAGES);
  for (const { text, score, candidates } of trace.steps.slice(0, 3)) {
    expect(total(text)).toBeGreaterThan(Math.max(...candidates.map((loser) => total(loser.text))));
    expect([score > 0.5, candidates.every((loser) => loser.score < 0.5)]).toEqual([true, true]);
  }
  expect([model.log.appended, model.log.live]).toEqual([3 * 64, 0]);
});

test('best-of-n chooses once, among whole answers', async () => {
  const { steps } = await staged(randomWriter(), 'best-of-n');
  expect(steps.map(({ candidates }) => candidates?.length)).toEqual([3, undefined, undefined, undefined]);
  for (const { text } of steps[0].candidates) {
    expect(text).toMatch(/need to q\d\n.*shows q\d\n.*that q\d\nBecause\.$/);
    expect(total(text)).toBeLessThanOrEqual(total(steps.map((step) => step.text).join()));
  }
});

test('sentence search chooses at each sentence, and a decimal point ends none', async () => {
  const sentence = [OPTIONS, ' a', ' b', ' c', ' d', ' e', ' f', ' 3', '.', '7', '.'];
  const count = (said) => said.match(/ q\d| [a-f3]|\.|7/g)?.length ?? 0;
  const model = randomWriter(undefined, (said) => [...sentence, ...sentence][count(said)] ?? END);
  const trace = await staged(model, 'sentence');
  expect(stagesOf(trace)).toEqual(['summary', 'summary', 'caption', 'caption', 'reasoning', 'reasoning', 'conclusion']);
  for (const { text, candidates } of trace.steps.slice(0, -1)) {
    expect(text).toMatch(/q\d a b c d e f 3\.7\.$/);
    expect(total(text)).toBeGreaterThan(Math.max(...candidates.map((loser) => total(loser.text))));
  }
  expect(trace.steps.map(({ regions }) => regions.length)).toEqual([0, 0, 1, 0, 1, 1, 0]);
});

/** Captions and reasonings are drawn from so many that none repeats. The judge scores the nth reasoning as told. */
async function retracing(scoreOfReasoning) {
  const many = Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [` n${index}`, 0]));
  const judged = { captions: [], reasonings: [] };
  const chanceOfYes = (asked) => {
    const text = /Response: (.*)/.exec(asked)[1];
    const list = text.startsWith('The image') ? judged.captions : judged.reasonings;
    const place = list.includes(text) ? list.indexOf(text) : list.push(text) - 1;
    return list === judged.captions ? [0.2, 0.9, 0.1, 0.8][place % 4] : scoreOfReasoning(place);
  };
  const trace = await staged(
    randomWriter(chanceOfYes, (written) => (written ? END : many)),
    'retrace',
  );
  const [, caption, reasoning] = trace.steps;
  expect(stagesOf(trace)).toEqual(FOUR_STAGES);
  expect([caption.candidates.length, reasoning.candidates.length]).toEqual([
    judged.captions.length - 1,
    judged.reasonings.length - 1,
  ]);
  return {
    tried: [judged.captions.length, judged.reasonings.length],
    chosen: [judged.captions.indexOf(caption.text), judged.reasonings.indexOf(reasoning.text)],
  };
}

test('retracing extends the best two of four captions twice each, and stops if a reasoning is good enough', async () => {
  expect(await retracing((place) => (place === 2 ? 0.7 : 0.3))).toEqual({ tried: [4, 4], chosen: [3, 2] });
});

test('retracing goes back to the caption while the reasonings are poor', async () => {
  expect(await retracing((place) => (place === 9 ? 0.7 : 0.3))).toEqual({ tried: [12, 12], chosen: [9, 9] });
});

test('retracing goes back four times at most, and then takes the best of all rounds', async () => {
  expect(await retracing((place) => (place === 5 ? 0.4 : 0.3))).toEqual({ tried: [20, 20], chosen: [5, 5] });
});

test.each(['best-of-n', 'sentence', 'stage', 'retrace'])(
  '%s gives the same steps for the same seed, and others for another',
  async (search) => {
    const stepsFor = async (seed) => (await staged(randomWriter(), search, { seed })).steps;
    expect(await stepsFor(1)).toEqual(await stepsFor(1));
    expect(await stepsFor(1)).not.toEqual(await stepsFor(2));
  },
);
