import { MIN_STEP_TOKENS } from '../chain';
import { scoreText } from '../judge';
import type { SearchName } from '../options';
import type { Events, Rationale, StepWriting } from '../rationale';
import { nucleusSampler } from '../sampling';
import { announce, type Candidate, knockOut, sampleCandidates } from './candidates';
import { type Ending, OpenStage, writeConclusion, WRITTEN_STAGES } from './stages';

const CANDIDATES = 4;
const RETRACE = { keptCaptions: 2, reasoningsEach: 2, maxReturns: 4, goodEnough: 0.5 };

const sampled = ({ inquiry }: Rationale): StepWriting => ({ sample: nucleusSampler(inquiry.random, 0.6, 0.9) });

async function* writeAll(rationale: Rationale, writing: StepWriting = {}): Events<Ending> {
  for (const stage of WRITTEN_STAGES) yield* (await OpenStage.on(rationale, stage)).write(rationale, writing);
  return yield* writeConclusion(rationale);
}

async function* bestOf<Result>(
  parent: Rationale,
  write: (fork: Rationale) => Events<Result>,
): Events<Candidate<Result>> {
  using _outgrown = parent;
  const candidates = await sampleCandidates(parent, CANDIDATES, write);
  const winner = await knockOut(parent, candidates);
  yield* announce(winner, candidates);
  return winner;
}

async function* bestWhole(start: Rationale): Events<Ending> {
  return (yield* bestOf(start, (fork) => writeAll(fork, sampled(fork)))).result;
}

async function* bestByStage(rationale: Rationale): Events<Ending> {
  for (const stage of WRITTEN_STAGES) {
    const open = await OpenStage.on(rationale, stage);
    ({ rationale } = yield* bestOf(rationale, (fork) => open.write(fork, sampled(fork))));
  }
  return yield* writeConclusion(rationale);
}

async function* bestBySentence(rationale: Rationale): Events<Ending> {
  for (const stage of WRITTEN_STAGES) {
    const open = await OpenStage.on(rationale, stage);
    for (;;) {
      const winner = yield* bestOf(rationale, (fork) =>
        open.writeStep(fork, { ...sampled(fork), sentenceEndAfter: MIN_STEP_TOKENS }),
      );
      rationale = winner.rationale;
      if (winner.result.end !== 'signal') break;
      await open.look(rationale);
    }
    await open.close(rationale);
  }
  return yield* writeConclusion(rationale);
}

/** Poor reasoning is often a poor caption's fault, so while no reasoning is good enough, it goes back for new captions. */
async function* retrace(start: Rationale): Events<Ending> {
  yield* (await OpenStage.on(start, 'summary')).write(start);
  const captions: Candidate[] = [];
  const captionOf = new Map<Candidate, Candidate>();
  const bestReasoning = () => ranked([...captionOf.keys()])[0];
  const captioning = await OpenStage.on(start, 'caption');
  for (let returns = 0; returns <= RETRACE.maxReturns; returns++) {
    const fresh = await scored(start, captioning, CANDIDATES, captions);
    captions.push(...fresh);
    for (const caption of ranked(fresh).slice(0, RETRACE.keptCaptions)) {
      const reasoning = await OpenStage.on(caption.rationale, 'reasoning');
      for (const candidate of await scored(caption.rationale, reasoning, RETRACE.reasoningsEach))
        captionOf.set(candidate, caption);
    }
    if ((bestReasoning().score ?? 0) >= RETRACE.goodEnough) break;
  }
  const winner = bestReasoning();
  yield* announce(captionOf.get(winner) ?? captions[0], captions);
  yield* announce(winner, [...captionOf.keys()]);
  return yield* writeConclusion(winner.rationale);
}

async function scored(
  parent: Rationale,
  open: OpenStage,
  count: number,
  tried: Candidate[] = [],
): Promise<Candidate[]> {
  const candidates = await sampleCandidates(parent, count, (fork) => open.write(fork, sampled(fork)));
  const fresh = candidates.filter(({ text }) => !tried.some((other) => other.text === text));
  for (const candidate of fresh) candidate.score = await scoreText(candidate.rationale, candidate.text);
  return fresh;
}

const ranked = (candidates: Candidate[]) => candidates.toSorted((a, b) => (b.score ?? 0) - (a.score ?? 0));

export const SEARCHES: Record<SearchName, (start: Rationale) => Events<Ending>> = {
  none: writeAll,
  'best-of-n': bestWhole,
  sentence: bestBySentence,
  stage: bestByStage,
  retrace,
};
