// Needs a WebGPU adapter; a software Vulkan driver will do. Sessions on the GPU fail to open if any node would fall
// back to the CPU, which the first test shows.
import { beforeAll, expect, test } from 'vitest';
import { Graph } from '../../src/onnx/graph';
import { openSession } from '../../src/onnx/runtime';
import { Scene } from '../../src/reasoning/scene';
import { user } from '../../src/reasoning/inquiry';
import { askJson, QUESTION } from '../support/cli.mjs';
import {
  klDivergence,
  largestDifference,
  loadTestModel,
  NEVER,
  samplePicture,
  settled,
} from '../support/real-model.mjs';
import { traceOf } from '../support/scripted-model.mjs';

const isSoftware = process.env.VK_ICD_FILENAMES?.includes('lvp');
let cpu, gpu, picture;

beforeAll(async () => {
  cpu = await loadTestModel();
  gpu = await loadTestModel({ device: 'gpu' });
  picture = await samplePicture();
});

test('a graph with a node that the GPU lacks is refused rather than run on the CPU', async () => {
  const graph = new Graph();
  graph.output('determinant', graph.input('matrix', 'float32', [2, 2]).op('Det'));
  await openSession(graph.serialize(), 'cpu');
  await expect(openSession(graph.serialize(), 'gpu')).rejects.toThrow(
    /fallback to CPU EP has been explicitly disabled/,
  );
});

// A software driver takes minutes for each tile.
const hasTime = !isSoftware || process.env.ICOT_SLOW_TESTS;

test.runIf(hasTime)("the GPU gives the CPU's text and looks at the same place", { timeout: 900_000 }, async () => {
  const small = await picture.view([0, 0, 1280, 800], { width: 640, height: 400 });
  const reasoningOn = async (model) => {
    const { steps, answer } = await traceOf(model, {}, { text: QUESTION, images: [new Scene(small)] });
    return { answer, steps: steps.map(({ text, focus }) => ({ text, focus })) };
  };
  const expected = await reasoningOn(cpu);
  expect(expected.answer).toContain('3.7');
  expect(await reasoningOn(gpu)).toEqual(expected);
});

test('a fork on the GPU outlives its parent, copies within its cache, and agrees with the CPU', async () => {
  const view = await cpu.see(picture, [0, 0, 1280, 800], 'glance', NEVER);
  const predict = async (model) => {
    const parent = model.start(NEVER);
    await parent.append(model.prompt([user(view, QUESTION)]));
    const fork = parent.fork();
    await parent.append(model.encode([' No']));
    parent[Symbol.dispose]();
    const copies = [22, 5]
      .map((index) => view.cells[index])
      .map((source) => ({ ...source, cached: { source, shift: true } }));
    return settled(fork.append(model.encode([model.frame(copies), ' The error rate is'])));
  };
  const [expected, found] = [await predict(cpu), await predict(gpu)];
  expect(klDivergence(expected.logits, found.logits)).toBeLessThan(0.02);
  expect(largestDifference(expected.attention, found.attention)).toBeLessThan(5e-3);
});

test.runIf(isSoftware)('auto prefers the CPU to a software driver', async () => {
  expect((await askJson(QUESTION, '--method', 'direct')).device).toBe('cpu');
});
