import { wholeBox } from '../image/box';
import type { Picture } from '../image/picture';
import type { LoadedModel } from '../models/load';
import type { Sequence, Token } from '../models/seam';
import { median } from '../median';
import type { Speeds } from './protocol';

const SHORT_CONTEXT = 300;
const LONG_CONTEXT = 3000;
const TOKENS_A_RUN = 24;

/** Times a loaded model's parts. Each figure is a median. */
export async function measure(
  model: LoadedModel,
  picture: Picture,
  { runs, long }: { runs: number; long: boolean },
  stop: AbortSignal,
): Promise<Speeds> {
  const repeated = async (count: number, work: () => Promise<number>) => {
    const values: number[] = [];
    while (values.length < count) values.push(await work());
    return median(values);
  };
  const see = () => model.see(picture, wholeBox(picture), 'glance', stop);
  const view = await see();
  const visionMs = await repeated(runs, () => timed(see));

  const words = model.encode([' What does the picture show, and where?']);
  const filled = (length: number, start: Token[] = []) =>
    Array.from({ length }, (_, place) => start.at(place) ?? words[place % words.length]);
  const prompt = filled(SHORT_CONTEXT, model.encode([view]));
  const prefillMs = await repeated(runs, async () => {
    using fresh = model.start(stop);
    return await timed(() => fresh.append(prompt));
  });

  using sequence = model.start(stop);
  await sequence.append(prompt);
  const step = (on: Sequence) => timed(() => on.append([words[0]]));
  const decodeTps = async () => {
    using fork = sequence.fork();
    return 1000 / (await repeated(runs * TOKENS_A_RUN, () => step(fork)));
  };
  const speeds = { visionMs, prefillTps: (1000 * SHORT_CONTEXT) / prefillMs, decodeTps: await decodeTps() };
  const peakRssMb = process.resourceUsage().maxRSS / 1024;

  // The two take turns token by token, so that whatever else slows the machine slows both.
  using reading = sequence.fork();
  using blind = (await model.openBlindDecoder()).start(stop);
  await blind.append(prompt);
  const attentionOverhead = await repeated(
    2 * runs * TOKENS_A_RUN,
    async () => 1 - (await step(blind)) / (await step(reading)),
  );

  if (long) await sequence.append(filled(LONG_CONTEXT - SHORT_CONTEXT));
  return { ...speeds, longDecodeTps: long ? await decodeTps() : undefined, attentionOverhead, peakRssMb };
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
