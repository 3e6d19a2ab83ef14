import type { TraceEvent } from '../../trace';
import { drain } from '../generators';
import { preference } from '../judge';
import type { Events, Rationale } from '../rationale';

/** One way to go on, written on a fork and not yet shown. */
export interface Candidate<Result = void> {
  rationale: Rationale;
  events: TraceEvent[];
  text: string;
  result: Result;
  score?: number;
}

/** Writes `count` candidates, and keeps those whose texts differ. */
export async function sampleCandidates<Result>(
  parent: Rationale,
  count: number,
  write: (fork: Rationale) => Events<Result>,
): Promise<Candidate<Result>[]> {
  const candidates: Candidate<Result>[] = [];
  for (let attempt = 0; attempt < count; attempt++) {
    const rationale = parent.fork();
    const events: TraceEvent[] = [];
    const result = await drain(write(rationale), (event) => events.push(event));
    const text = textOf(events);
    if (candidates.some((other) => other.text === text)) rationale[Symbol.dispose]();
    else candidates.push({ rationale, events, text, result });
  }
  return candidates;
}

function textOf(events: TraceEvent[]): string {
  const pieces = events.map((event) => (event.type === 'text' ? event.text : '\n'));
  return pieces
    .join('')
    .replace(/\s*\n\s*/g, '\n')
    .trim();
}

/** The one ahead meets each of the others in turn. A candidate's score is the judge's preference in its last match. */
export async function knockOut<Result>(parent: Rationale, candidates: Candidate<Result>[]): Promise<Candidate<Result>> {
  let [leader] = candidates;
  for (const challenger of candidates.slice(1)) {
    leader.score = await preference(parent, leader.text, challenger.text);
    challenger.score = 1 - leader.score;
    if (challenger.score > leader.score) leader = challenger;
  }
  return leader;
}

/** Yields the winner's steps, with the others beside the first of them, and frees the others. */
export function* announce<Result>(winner: Candidate<Result>, candidates: Candidate<Result>[]): Generator<TraceEvent> {
  const losers = candidates.filter((candidate) => candidate !== winner);
  for (const { rationale } of losers) rationale[Symbol.dispose]();
  const rejected = losers.map(({ text, score = 0 }) => ({ text, score })).sort((a, b) => b.score - a.score);
  for (const [index, event] of winner.events.entries()) {
    const isContested = index === 0 && event.type === 'step' && rejected.length > 0;
    yield isContested ? { ...event, step: { ...event.step, score: winner.score, candidates: rejected } } : event;
  }
}
