import type { VisionModel } from '../models/seam';
import type { Finish } from '../trace';
import { encodeExample } from './example';
import { relay } from './generators';
import { Inquiry } from './inquiry';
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
import { Scene } from './scene';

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
  const method = METHODS[options.method];
  const asSeen = (scenes: Scene[]) =>
    scenes.map((scene) => (method.redraw ? new Scene(method.redraw(scene.picture)) : scene));
  const style = styleOf(method, options);
  const overview = options.detail === 'full' ? 'full' : (method.overview ?? 'glance');
  const seen = { ...question, images: asSeen(question.images) };
  using inquiry = new Inquiry(model, seen, { ...options, ...style, overview }, stop, bookmark);
  let firstTokenMs: number | undefined;
  let finish: Finish = 'stopped';
  try {
    const { demonstration } = question;
    if (demonstration) {
      // The paper's "no insertion" ablation leaves the demonstration its regions.
      const insert = style.insert === 'none' ? (method.look?.insert ?? 'none') : style.insert;
      inquiry.preamble = method.demonstrate(
        await encodeExample(inquiry, { ...demonstration, images: asSeen(demonstration.images) }, insert),
      );
    }
    inquiry.overviews = await inquiry.seeWhole(inquiry.question.images);
    finish = yield* relay(method.run(inquiry), (event) => {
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

function styleOf({ look }: Method, { attention, insert }: ReasoningOptions): LookStyle {
  return look
    ? { attention: attention ?? look.attention, insert: insert ?? look.insert }
    : { attention: 'step', insert: 'none' };
}
