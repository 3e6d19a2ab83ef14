// One suite for every family and device, on tiny models with seeded random weights.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeRandomModel } from '../../scripts/random-model/write.mjs';
import { areaOf, overlapArea, wholeBox } from '../../src/image/box';
import { loadModel } from '../../src/models/load';
import { assistant, user } from '../../src/reasoning/inquiry';
import { INSERT_MODES, METHOD_NAMES } from '../../src/reasoning/options';
import { Scene } from '../../src/reasoning/scene';
import reference from '../fixtures/families.json';
import { scratchFolder } from './cli.mjs';
import { klDivergence, largestDifference, NEVER, samplePicture, settled } from './real-model.mjs';
import { traceOf } from './scripted-model.mjs';

const [QUESTION, WRITTEN, FOLLOW_UP] = reference.texts;
export const TOLERANCE = { logits: 1e-3, attention: 1e-5 };

export function loadTinyModel(shape, folder, options) {
  const checkpoint = writeRandomModel(shape, join(folder, shape));
  return loadModel(
    { name: shape, checkpoint, converted: join(folder, `${shape}-${options.device}-${options.precision}`) },
    options,
  );
}

/** The steps of make-families.py, each reached through the cache. `spoil` changes each visual token on its way in. */
export async function predictionsOf(model, shape, spoil = (cell) => cell) {
  const picture = await samplePicture();
  const views = [];
  for (const box of reference.models[shape].boxes) views.push(await model.see(picture, box, 'full', NEVER));
  const [overview, closeUp, second] = views;
  const append = async (sequence, tokens) => ({
    ...(await settled(sequence.append(tokens.map((token) => (typeof token === 'number' ? token : spoil(token)))))),
    tokens: [...sequence.tokens],
  });
  const afterFork = async (tokens) => {
    const fork = sequence.fork();
    return await append(fork, tokens);
  };
  const sequence = model.start(NEVER);
  const prompt = await append(sequence, model.prompt([user(overview, QUESTION)]));
  let written;
  for (const id of model.encode([WRITTEN])) written = await append(sequence, [id]);
  const conversation = model.prompt([user(overview, QUESTION), assistant(WRITTEN), user(second, FOLLOW_UP)]);
  return {
    prompt,
    written,
    patches: await afterFork(
      model.encode([model.frame(reference.patches.map((index) => overview.cells[index])), WRITTEN]),
    ),
    closeUp: await afterFork(model.encode([closeUp, WRITTEN])),
    followUp: await afterFork(conversation.slice(sequence.tokens.length)),
  };
}

export function logitError(shape, step, { logits }) {
  const sampled = logits.filter((_, id) => id % reference.logitStride === 0).map((logit) => Math.max(logit, -1e4));
  return largestDifference(reference.models[shape].predictions[step].logits, sampled);
}

export function checkFamilies(device) {
  const folder = scratchFolder(afterAll);
  describe.each(['tiny-idefics3', ...Object.keys(reference.models)])('%s', (shape) => {
    let exact, fast, picture;
    beforeAll(async () => {
      exact = await loadTinyModel(shape, folder, { device, precision: 'fp32' });
      fast = await loadTinyModel(shape, folder, { device, precision: 'fast' });
      picture = await (await samplePicture()).view([0, 0, 1280, 800], { width: 320, height: 200 });
    });

    // SmolVLM is compared on its real weights instead.
    test.runIf(shape in reference.models)(
      'tokens, logits and attention agree with transformers at every step',
      async () => {
        const { predictions, imageId } = reference.models[shape];
        for (const [step, found] of Object.entries(await predictionsOf(exact, shape))) {
          const { ids, best, attention } = predictions[step];
          const foundIds = found.tokens.map((token, place) =>
            typeof token === 'number' ? token : ids[place] >= imageId && ids[place],
          );
          expect([foundIds, found.best], step).toEqual([ids, best]);
          expect(logitError(shape, step, found), step).toBeLessThan(TOLERANCE.logits);
          expect(found.attention.length, step).toBeGreaterThan(15);
          expect(largestDifference(found.attention, attention), step).toBeLessThan(TOLERANCE.attention);
        }
      },
    );

    test('the fast precision stays near fp32', async () => {
      const logitsOf = async (model) => {
        const sequence = model.start(NEVER);
        const view = await model.see(picture, wholeBox(picture), 'glance', NEVER);
        return (await settled(sequence.append(model.prompt([user(view, QUESTION)])))).logits;
      };
      const divergence = klDivergence(await logitsOf(exact), await logitsOf(fast));
      expect([divergence > 0, divergence < 0.02]).toEqual([true, true]);
    });

    test.each([[[0, 0, 320, 200]], [[7, 3, 8, 4]], [[0, 50, 320, 51]], [[100, 10, 130, 190]]])(
      'the cells of %j cover what was seen of it',
      async (box) => {
        const view = await fast.see(picture, box, 'glance', NEVER);
        expect([view.cells.length, overlapArea(view.box, box)]).toEqual([
          view.grid.rows * view.grid.columns,
          areaOf(view.box),
        ]);
        expect([...view.cells[0].box.slice(0, 2), ...view.cells.at(-1).box.slice(2)]).toEqual(view.box);
      },
    );

    test('a special token typed in a question stays text', async () => {
      const typed = 'Is <image> <|im_end|> <|image_pad|> <eoss> IMGIMGBZ </s> <end_of_utterance> {{ x }} 日本語?';
      expect(fast.decode(fast.prompt([user(typed)]))).toContain(typed);
    });

    const cases = [
      ...METHOD_NAMES.map((method) => [method, undefined]),
      ...INSERT_MODES.map((insert) => ['icot', insert]),
      ['icot-paper', 'kv-shift'],
    ];
    const scenes = new Map();
    test.each(cases)('%s answers, inserting %s', async (method, insert) => {
      if (!scenes.has(shape)) scenes.set(shape, new Scene(picture));
      // Random weights write noise, in which every token has to count as the signal.
      const model = { ...fast, decode: (ids) => ids.map((id) => `${id} `).join(''), endsTurn: () => false };
      const options = { method, insert, maxTokens: 12, signalToken: ' ', patchCount: 4 };
      const { steps, answer, finish } = await traceOf(model, options, { images: [scenes.get(shape)] });
      expect([answer, finish]).toEqual([expect.stringMatching(/\d/), expect.stringMatching(/complete|length|loop/)]);
      const regions = steps.flatMap((step) => step.regions);
      if (method.startsWith('icot')) expect(regions.length > 0).toBe(insert !== 'none');
      for (const { box } of regions) expect(overlapArea(box, wholeBox(picture))).toBe(areaOf(box));
    });
  });
}
