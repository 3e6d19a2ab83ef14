import { type Finish, type Stage, STAGES } from '../../trace';
import type { Passage } from '../chain';
import { conclude } from '../conclusion';
import { relay } from '../generators';
import type { Events, Rationale, StepWriting } from '../rationale';

/**
 * The original model is fine-tuned to write the stages. Ours are not, so the host writes each tag and a cue.
 * `share` is of the token limit, and `lastLook` counts the looks of earlier stages too.
 */
const PLANS = {
  summary: { cue: 'To answer the question, I need to', share: 0.1, lastLook: 0 },
  caption: { cue: 'The image shows', share: 0.25, lastLook: 1 },
  reasoning: { cue: 'Looking closely, I can see that', share: 0.55, lastLook: 3 },
};

type WrittenStage = keyof typeof PLANS;
export const WRITTEN_STAGES = Object.keys(PLANS) as WrittenStage[];

export const openerOf = (stage: Stage): string => `<${stage.toUpperCase()}>`;
export const closerOf = (stage: Stage): string => `</${stage.toUpperCase()}>`;
const TAGS = STAGES.flatMap((stage) => [openerOf(stage), closerOf(stage)]);

export const stagedPrompt = (question: string): string =>
  `${question}\nGive a summary of your plan, a caption of what matters in the image, your reasoning, and a conclusion.`;

/** A stage that has been opened, on any fork of the rationale. */
export class OpenStage {
  private constructor(
    private readonly stage: WrittenStage,
    private readonly firstToken: number,
    private readonly lastToken: number,
  ) {}

  /** Writes the tag and the cue, and takes the stage's first look, so that all its candidates share them. */
  static async on(rationale: Rationale, stage: WrittenStage): Promise<OpenStage> {
    const { cue, share } = PLANS[stage];
    const budget = Math.ceil(share * rationale.inquiry.options.maxTokens);
    const open = new OpenStage(stage, rationale.tokenCount, rationale.tokenCount + budget);
    await rationale.cue(`${rationale.text ? '\n' : ''}${openerOf(stage)} ${cue}`);
    await open.look(rationale);
    return open;
  }

  async look(rationale: Rationale): Promise<void> {
    if (rationale.mayLook && rationale.lookCount < PLANS[this.stage].lastLook) await rationale.lookAhead();
  }

  writeStep(rationale: Rationale, writing: StepWriting): Events<Passage> {
    const isFirst = rationale.tokenCount === this.firstToken;
    return rationale.writeStep({
      ...writing,
      heading: { stage: this.stage },
      opening: isFirst ? PLANS[this.stage].cue : '',
      mustSpeak: isFirst,
      maxTokens: this.lastToken - rationale.tokenCount,
      closers: TAGS,
    });
  }

  /** Writes steps until the closer, the end of the turn or the budget, and closes the stage. */
  async *write(rationale: Rationale, writing: StepWriting = {}): Events {
    while ((yield* this.writeStep(rationale, writing)).end === 'signal') await this.look(rationale);
    await this.close(rationale);
  }

  async close(rationale: Rationale): Promise<void> {
    const closer = closerOf(this.stage);
    if (!rationale.text.includes(closer)) await rationale.cue(` ${closer}`);
  }
}

export interface Ending {
  conclusion: string;
  finish: Finish;
}

/** The last stage is the forced final answer that every method ends with. */
export async function* writeConclusion(rationale: Rationale): Events<Ending> {
  yield { type: 'step', step: { stage: 'conclusion', regions: [] } };
  let conclusion = '';
  const finish = yield* relay(conclude(rationale, TAGS), (event) => {
    if (event.type !== 'answer') return event;
    conclusion += event.text;
    return { type: 'text', text: event.text } as const;
  });
  return { conclusion, finish };
}
