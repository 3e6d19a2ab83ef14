import { areaOf } from '../image/box';
import type { VisionModel } from '../models/seam';
import type { Finish } from '../trace';
import { encodeExample } from './example';
import { relay } from './generators';
import { recall } from './history';
import { Inquiry, user } from './inquiry';
import type { Method } from './method';
import { ccot } from './methods/ccot';
import { cot } from './methods/cot';
import { ddcot } from './methods/ddcot';
import { direct } from './methods/direct';
import { icot } from './methods/icot';
import { icotPaper } from './methods/icot-paper';
import { scaffold } from './methods/scaffold';
import { staged } from './methods/staged';
import type { LookStyle, MethodName, ReasoningOptions } from './options';
import type { Bookmark } from './prefixes';
import type { Question } from './question';
import type { Events } from './rationale';
import type { Scene } from './scene';

const METHODS: Record<MethodName, Method> = {
  icot,
  'icot-paper': icotPaper,
  staged,
  direct,
  cot,
  ccot,
  ddcot,
  scaffold,
};

/** Answers a question with the chosen method. The last event is always `finish`, unless something throws. */
export async function* reason(
  model: VisionModel,
  question: Question<Scene>,
  options: ReasoningOptions,
  stop: AbortSignal,
  bookmark?: Bookmark,
): Events {
  const started = performance.now();
  const elapsed = () => Math.round(performance.now() - started);
  using inquiry = inquiryInto(model, question, options, stop, bookmark);
  let firstTokenMs: number | undefined;
  let finish: Finish = 'stopped';
  try {
    const notice = await takeIn(inquiry);
    yield { type: 'seen', sizes: inquiry.overviews.map(({ size }) => size) };
    for (const text of [notice, describeCrop(inquiry)]) if (text) yield { type: 'notice', text };
    finish = yield* relay(METHODS[options.method].run(inquiry), (event) => {
      if (event.type === 'text' || event.type === 'answer') firstTokenMs ??= elapsed();
      return event;
    });
  } catch (error) {
    if (!stop.aborted) throw error;
  }
  yield {
    type: 'finish',
    finish,
    timings: { firstTokenMs: firstTokenMs ?? elapsed(), totalMs: elapsed(), reusedMs: Math.round(inquiry.reusedMs) },
  };
}

/** Does what `reason` can do before the question is known, and leaves it in the scenes and the bookmark. */
export async function readAhead(...request: Parameters<typeof reason>): Promise<void> {
  using inquiry = inquiryInto(...request);
  await takeIn(inquiry);
  using _opened = await inquiry.open(user(...inquiry.overviews, '?'));
}

function inquiryInto(...[model, question, options, stop, bookmark]: Parameters<typeof reason>): Inquiry {
  const method = METHODS[options.method];
  const { redraw } = method;
  const asSeen = <Owner extends { images: Scene[] }>(owner: Owner): Owner =>
    redraw ? { ...owner, images: owner.images.map((scene) => scene.redrawn(redraw)) } : owner;
  const seen = { ...asSeen(question), demonstration: question.demonstration && asSeen(question.demonstration) };
  const overview = options.detail === 'full' ? 'full' : (method.overview ?? 'glance');
  return new Inquiry(model, seen, { ...options, ...styleOf(method, options), overview }, stop, bookmark);
}

/** Encodes the images and reads what comes before the question. Gives a notice if not all of that fits. */
async function takeIn(inquiry: Inquiry): Promise<string | undefined> {
  const { demonstration, images, region, earlier = [] } = inquiry.question;
  const method = METHODS[inquiry.options.method];
  // The paper's "no insertion" ablation leaves the demonstration its regions.
  const insert = inquiry.options.insert === 'none' ? (method.look?.insert ?? 'none') : inquiry.options.insert;
  const example = demonstration ? method.demonstrate(await encodeExample(inquiry, demonstration, insert)) : [];
  inquiry.overviews = await inquiry.seeWhole(images, region);
  const { turns, notice } = await recall(inquiry, earlier);
  await inquiry.startWith(example, turns);
  return notice;
}

function describeCrop({ overviews, question: { images, region } }: Inquiry): string | undefined {
  const asked = (image: number) => (image === region?.image ? region.box : images[image].bounds);
  if (overviews.every(({ box }, image) => areaOf(box) > 0.95 * areaOf(asked(image)))) return undefined;
  return 'With this method, this model sees only the middle square of an image. Ask about a square region, or use icot.';
}

function styleOf({ look }: Method, { attention, insert }: ReasoningOptions): LookStyle {
  return look
    ? { attention: attention ?? look.attention, insert: insert ?? look.insert }
    : { attention: 'step', insert: 'none' };
}
