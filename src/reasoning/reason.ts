import type { VisionModel } from '../models/seam';
import type { Finish } from '../trace';
import { Inquiry, type Question } from './inquiry';
import { direct } from './methods/direct';
import { icot } from './methods/icot';
import { icotPaper } from './methods/icot-paper';
import type { MethodName, ReasoningOptions } from './options';
import type { Events } from './rationale';

const METHODS: Record<MethodName, (inquiry: Inquiry) => Events<Finish>> = {
  icot,
  'icot-paper': icotPaper,
  direct,
};

/** Answers a question with the chosen method. The last event is always `finish`, unless something throws. */
export async function* reason(
  model: VisionModel,
  question: Question,
  options: ReasoningOptions,
  stop: AbortSignal,
): Events {
  using inquiry = new Inquiry(model, question, options, stop);
  const started = performance.now();
  const elapsed = () => Math.round(performance.now() - started);
  let firstTokenMs: number | undefined;
  let finish: Finish = 'stopped';
  try {
    await inquiry.readImages();
    const events = METHODS[options.method](inquiry);
    let next = await events.next();
    for (; !next.done; next = await events.next()) {
      if (next.value.type === 'text' || next.value.type === 'answer') firstTokenMs ??= elapsed();
      yield next.value;
    }
    finish = next.value;
  } catch (error) {
    if (!stop.aborted) throw error;
  }
  yield { type: 'finish', finish, firstTokenMs: firstTokenMs ?? elapsed(), totalMs: elapsed() };
}
