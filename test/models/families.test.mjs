import { afterAll, describe, expect, test, vi } from 'vitest';
import { wholeBox } from '../../src/image/box';
import { Picture } from '../../src/image/picture';
import { budgetOf } from '../../src/models/catalogue';
import { cellGrid } from '../../src/models/qwen2-vl/patches';
import * as runtime from '../../src/onnx/runtime';
import { Scene } from '../../src/reasoning/scene';
import reference from '../fixtures/families.json';
import { scratchFolder } from '../support/cli.mjs';
import { checkFamilies, loadTinyModel, logitError, predictionsOf, TOLERANCE } from '../support/families.mjs';
import { NEVER, samplePicture } from '../support/real-model.mjs';
import { traceOf } from '../support/scripted-model.mjs';

checkFamilies('cpu');

const folder = scratchFolder(afterAll);
const exact = (shape) => loadTinyModel(shape, folder, { device: 'cpu', precision: 'fp32' });

describe('the comparison with transformers would notice', () => {
  const inOneLine = (cell) => ({ ...cell, offset: undefined });
  const transposed = (cell) => ({
    ...cell,
    offset: { ...cell.offset, row: cell.offset.column, column: cell.offset.row },
  });
  const withoutDepth = (depth) => (cell) => ({ ...cell, features: cell.features.with(depth, new Float32Array(64)) });
  test.each([
    ['tiny-qwen2-vl', 'positions in one dimension', inOneLine],
    ['tiny-qwen2-vl', 'rows and columns swapped', transposed],
    ['tiny-qwen3-vl', 'rows and columns swapped', transposed],
    ['tiny-qwen3-vl', 'the first DeepStack feature dropped', withoutDepth(1)],
    ['tiny-qwen3-vl', 'the last DeepStack feature dropped', withoutDepth(3)],
  ])('in %s, %s', async (shape, _, spoil) => {
    for (const [step, found] of Object.entries(await predictionsOf(await exact(shape), shape, spoil))) {
      expect(logitError(shape, step, found), step).toBeGreaterThan(10 * TOLERANCE.logits);
    }
  });
});

test.each(Object.keys(reference.models))(
  "a picture that %s has to resize gets nearly transformers' pixels",
  async (shape) => {
    const [model, floats] = [await exact(shape), vi.spyOn(runtime, 'floats')];
    await model.see(await samplePicture(), reference.resizedBox, 'full', NEVER);
    const [pixels] = floats.mock.calls[0];
    floats.mockRestore();
    const { count, values } = reference.models[shape].resizedPixels;
    const errors = values.map((value, index) => Math.abs(value - pixels[index * (Math.floor(count / 300) | 1)]));
    expect(pixels.length).toBe(count);
    expect(errors.reduce((sum, error) => sum + error) / errors.length).toBeLessThan(0.004);
  },
);

test.each(reference.qwenSizes)('Qwen sees %i × %i pixels at %i × %i, as in transformers', (width, height, ...size) => {
  const { rows, columns } = cellGrid({ width, height }, 28, 4, 1024);
  expect([columns * 28, rows * 28]).toEqual(size);
});

test.each([
  [1920, 1080],
  [1, 30_000],
  [30_000, 3],
])("Qwen's overview of %i × %i stays within the catalogue's budget", async (width, height) => {
  const picture = new Picture(new Uint8Array(3 * width * height), width, height);
  const { cells, lookSize } = await (await exact('tiny-qwen2-vl')).see(picture, wholeBox(picture), 'survey', NEVER);
  expect([cells.length > 500, cells.length <= budgetOf('qwen2_vl').tokenBudget, lookSize.patches]).toEqual([
    true,
    true,
    16,
  ]);
});

describe('Chameleon', () => {
  const ask = async (options, model) =>
    traceOf(
      model ?? (await exact('tiny-chameleon')),
      { maxTokens: 30, ...options },
      { images: [new Scene(await samplePicture())] },
    );
  const talking = async () => ({
    ...(await exact('tiny-chameleon')),
    decode: (ids) => `${ids.join(' ')} `,
    endsTurn: () => false,
  });

  test('maps its cropped cells back to the middle of the picture, and says that it saw no more', async () => {
    const { cells } = await (
      await exact('tiny-chameleon')
    ).see(await samplePicture(), [0, 0, 1280, 800], 'glance', NEVER);
    expect([cells[0].box, cells.at(-1).box]).toEqual([
      [240, 0, 306, 66],
      [973, 733, 1040, 800],
    ]);
    expect((await ask({ method: 'direct' })).notices).toEqual([expect.stringContaining('middle square')]);
  });

  test('surveys the whole picture for icot, and takes square close-ups while its context has room', async () => {
    const looksOf = ({ steps }) =>
      steps.flatMap(({ regions }) => regions.map(({ box }) => box[2] - box[0] - (box[3] - box[1])));
    const roomy = await ask({ signalToken: ' ' }, await talking());
    expect([looksOf(roomy), roomy.notices]).toEqual([[0, 0, 0], undefined]);
    expect(looksOf(await ask({ signalToken: ' ' }, { ...(await talking()), contextLength: 580 }))).toEqual([0, 0]);
  });
});
