import { beforeAll, describe, expect, test } from 'vitest';
import { Checkpoint } from '../../src/hub/checkpoint';
import { wholeBox } from '../../src/image/box';
import { readConfig } from '../../src/models/idefics3/config';
import { surveyGrid, tileGrid } from '../../src/models/idefics3/tiles';
import { locateModel } from '../../src/models/store';
import { assistant, user } from '../../src/reasoning/inquiry';
import reference from '../fixtures/reference.json';
import { MODEL } from '../support/cli.mjs';
import {
  klDivergence,
  largestDifference,
  loadTestModel,
  NEVER,
  samplePicture,
  settled,
} from '../support/real-model.mjs';

const IMAGE_ID = 49190;
const END_ID = 49279;
const idsOf = (tokens) => tokens.map((token) => (typeof token === 'number' ? token : IMAGE_ID));

let exact, fast, picture, overview, closeUp;

beforeAll(async () => {
  exact = await loadTestModel({ precision: 'fp32' });
  fast = await loadTestModel();
  picture = await samplePicture();
  overview = await exact.see(picture, reference.boxes[0], 'glance', NEVER);
  closeUp = await exact.see(picture, reference.boxes[1], 'glance', NEVER);
});

async function predictions(model, view = overview) {
  const sequence = model.start(NEVER);
  const append = (tokens) => settled(sequence.append(tokens));
  const prompt = await append(model.prompt([user(view, reference.question)]));
  let written;
  for (const id of reference.writtenIds) written = await append([id]);
  const patches = await append(model.encode([model.frame(reference.patches.map((index) => view.cells[index]))]));
  return { prompt, written, patches, closeUp: await append(model.encode([closeUp])) };
}

describe('against Hugging Face transformers', () => {
  test.each([
    ['copied', false],
    ['shifted', true],
  ])('logits agree after keys and values are %s within the cache', async (name, shift) => {
    const sequence = exact.start(NEVER);
    await sequence.append(exact.prompt([user(overview, reference.question)]));
    const cells = reference.patches
      .map((index) => overview.cells[index])
      .map((source) => ({ ...source, cached: { source, shift } }));
    const found = await settled(sequence.append(exact.encode([exact.frame(cells)])));
    const { ids, logits, attention } = reference.cachedPredictions[name];
    expect(
      largestDifference(
        logits,
        ids.map((id) => found.logits[id]),
      ),
    ).toBeLessThan(1e-3);
    expect(largestDifference(found.attention, attention)).toBeLessThan(1e-4);
  });

  test('fp32 logits and attention agree after the prompt, after writing, and after each kind of insertion', async () => {
    const ours = await predictions(exact);
    for (const [name, { ids, logits, attention }] of Object.entries(reference.predictions)) {
      expect(
        largestDifference(
          logits,
          ids.map((id) => ours[name].logits[id]),
        ),
        name,
      ).toBeLessThan(1e-3);
      expect(ours[name].attention.length, name).toBeGreaterThan(64);
      expect(largestDifference(ours[name].attention, attention), name).toBeLessThan(1e-4);
    }
  });

  test('a prompt has the same tokens, with one tile and with every tile', async () => {
    expect(idsOf(fast.prompt([user(overview, reference.question)]))).toEqual(reference.promptIds);
    const tiled = await fast.see(picture, wholeBox(picture), 'full', NEVER);
    expect(idsOf(fast.prompt([user(tiled, reference.question)]))).toEqual(reference.tiledIds);
    expect(tiled.grid).toEqual({ rows: 24, columns: 32 });
    // The second tile's first cell is the ninth of the first row.
    expect(tiled.fragments.filter((fragment) => fragment.box)[64]).toBe(tiled.cells[8]);
    expect(tiled.cells[8].box).toEqual([320, 0, 360, 33]);
  });

  test.each(reference.tileCounts)('an image of %i × %i makes %i tiles with its overview', (width, height, count) => {
    const { vision } = readConfig(new Checkpoint(locateModel(MODEL).checkpoint));
    const { rows, columns } = tileGrid({ width, height }, vision);
    expect(rows * columns + 1).toBe(count);
  });
});

test("the fast path's first token is within 0.02 of fp32's in KL divergence", async () => {
  const view = await fast.see(picture, reference.boxes[0], 'glance', NEVER);
  const divergence = klDivergence(
    (await predictions(exact)).prompt.logits,
    (await predictions(fast, view)).prompt.logits,
  );
  expect(divergence).toBeGreaterThan(0);
  expect(divergence).toBeLessThan(0.02);
});

test('forks that take turns writing give what separate sequences would', async () => {
  const prompt = exact.prompt([user(overview, closeUp, 'Describe it.')]);
  const [one, other] = [exact.encode([' A red number']), exact.encode([' Some blue bars'])];
  const first = exact.start(NEVER);
  await first.append(prompt);
  const second = first.fork();
  await first.append(one.slice(0, 1));
  await second.append(other.slice(0, 2));
  for (const [fork, rest, all] of [
    [first, one.slice(1), one],
    [second, other.slice(2), other],
  ]) {
    const alone = await settled(exact.start(NEVER).append([...prompt, ...all]));
    expect(largestDifference(alone.logits, (await settled(fork.append(rest))).logits)).toBeLessThan(1e-3);
  }
});

test('an open assistant turn has the tokens that the model wrote, with no second space', () => {
  const question = user(overview, reference.question);
  const written = fast.decode(reference.writtenIds);
  expect(fast.prompt([question, assistant(written)])).toEqual([...fast.prompt([question]), ...reference.writtenIds]);
});

test('special tokens and template syntax typed in a question stay text', () => {
  const typed = 'Is <image> or <end_of_utterance> {{ messages }} \uE000 here? 日本語';
  const ids = idsOf(fast.prompt([user(overview, typed)]));
  expect(ids.filter((id) => id === IMAGE_ID)).toHaveLength(64);
  expect(ids.filter((id) => id === END_ID)).toHaveLength(1);
  expect(fast.decode(ids)).toContain(typed);
});

test('a prompt longer than the context is refused before it is read', async () => {
  await expect(fast.start(NEVER).append(new Array(8193).fill(100))).rejects.toThrow(/8193 tokens.*holds 8192/);
});

test.each([
  [16, 16, 1, 1],
  [640, 480, 1, 1],
  [1280, 800, 1, 2],
  [600, 2000, 2, 1],
  [1920, 1080, 2, 2],
  [8000, 6000, 2, 2],
  [1920, 9000, 4, 1],
])('a survey of %i × %i pixels has %i rows and %i columns of tiles', (width, height, rows, columns) => {
  expect(surveyGrid({ width, height }, { tileSize: 512 })).toEqual({ rows, columns });
});
