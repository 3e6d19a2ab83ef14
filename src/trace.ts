import type { Box, Point, Size } from './image/box';

export interface Region {
  image: number;
  box: Box;
}

/** How much a step attended to each cell of a grid over a region: a hexadecimal digit a cell, and `f` at the peak. */
export interface HeatMap extends Region {
  rows: string[];
}

/** What the model was shown just before a step. */
export interface Evidence {
  regions: Region[];
  /** The peak of the map that chose the regions. */
  focus?: { image: number; point: Point; cell: Box };
  /** That map, for each image. */
  heat?: HeatMap[];
  /** The person chose the regions. */
  corrected?: true;
}

export const STAGES = ['summary', 'caption', 'reasoning', 'conclusion'] as const;
export type Stage = (typeof STAGES)[number];

export interface Step extends Evidence {
  text: string;
  stage?: Stage;
  /** Names a middle product, such as a scene graph. */
  label?: string;
  /** A data URL of an image that the method made. */
  picture?: string;
  /** A search's score, from 0 to 1, for the candidate that starts with this step. */
  score?: number;
  /** The candidates that lost to it. */
  candidates?: { text: string; score: number }[];
}

export type Finish = 'complete' | 'length' | 'loop' | 'stopped';

export interface Timings {
  loadMs: number;
  firstTokenMs: number;
  totalMs: number;
  /** Not part of the total: the work on the image that was spared because an earlier question had done it. */
  reusedMs: number;
}

export interface TraceHeader {
  question: string;
  method: string;
  model: string;
  device: 'cpu' | 'gpu';
  detail: 'auto' | 'full';
  images: (Size & { name: string })[];
  /** The part that was asked about, if not the whole. */
  region?: Region;
}

/** One question and all that the model did with it. `icot ask --json` prints this, so fields are only ever added. */
export interface Trace extends TraceHeader {
  version: 1;
  steps: Step[];
  answer: string;
  /** The size in pixels at which the model saw each image before it looked closer. */
  seenAt?: Size[];
  /** The model had doubts about its answer. Only `icot` says so, and only of a short one. */
  unsure?: true;
  /** What the person should know about how this answer came about. */
  notices?: string[];
  /** Absent while the model is writing. */
  finish?: Finish;
  timings: Timings;
}

export type TraceEvent =
  | { type: 'seen'; sizes: Size[] }
  | { type: 'step'; step: Omit<Step, 'text'> }
  /** More of the last step's text. */
  | { type: 'text'; text: string }
  /** More of the answer. */
  | { type: 'answer'; text: string }
  | { type: 'unsure' }
  | { type: 'notice'; text: string }
  | { type: 'finish'; finish: Finish; timings: Omit<Timings, 'loadMs'> };

export function startTrace(header: TraceHeader, loadMs: number): Trace {
  return {
    version: 1,
    ...header,
    steps: [],
    answer: '',
    timings: { loadMs, firstTokenMs: 0, totalMs: 0, reusedMs: 0 },
  };
}

export function applyEvent(trace: Trace, event: TraceEvent): Trace {
  switch (event.type) {
    case 'seen':
      return { ...trace, seenAt: event.sizes };
    case 'step':
      return { ...trace, steps: [...trace.steps, { text: '', ...event.step }] };
    case 'text': {
      const last = trace.steps[trace.steps.length - 1];
      return { ...trace, steps: trace.steps.with(-1, { ...last, text: (last.text + event.text).trimStart() }) };
    }
    case 'answer':
      return { ...trace, answer: (trace.answer + event.text).trimStart() };
    case 'unsure':
      return { ...trace, unsure: true };
    case 'notice':
      return { ...trace, notices: [...(trace.notices ?? []), event.text] };
    case 'finish': {
      const { finish, timings } = event;
      const steps = trace.steps.map((step) => ({ ...step, text: step.text.trimEnd() }));
      return {
        ...trace,
        steps,
        answer: trace.answer.trimEnd(),
        finish,
        timings: { ...trace.timings, ...timings },
      };
    }
  }
}

/** The name of the section that a step starts, if it starts one. */
export function headingOf(steps: Step[], index: number): string | undefined {
  const nameOf = (step?: Step) => step?.label ?? step?.stage?.replace(/^./, (letter) => letter.toUpperCase());
  const [name, previous] = [nameOf(steps[index]), nameOf(steps[index - 1])];
  return name === previous ? undefined : (name ?? 'Reasoning');
}

/** Why an answer ended early, for a person to read. */
export const FINISH_NOTICES: Record<Finish, string | undefined> = {
  complete: undefined,
  length: 'The model was cut off at the token limit.',
  loop: 'The model began to repeat itself, and was cut off.',
  stopped: 'Stopped.',
};

export const UNSURE_NOTICE = 'The model was unsure of this answer. Check it against the close-up.';

/** All that a reader should be told besides the answer. */
export function noticesOf({ notices = [], unsure, finish }: Trace): string[] {
  const ending = unsure ? UNSURE_NOTICE : finish && FINISH_NOTICES[finish];
  return ending ? [...notices, ending] : notices;
}

export function describeRegion({ image, box }: Region, images: { name: string }[]): string {
  const [left, top, right, bottom] = box;
  return `${right - left} × ${bottom - top} at ${left}, ${top} in ${images[image].name}`;
}

/** Whether reading every tile is a way out that has not been tried. */
export const shouldOfferFullDetail = ({ unsure, detail }: Trace): boolean => unsure === true && detail !== 'full';

export function describeRun({ method, detail, model, device, timings, seenAt }: Trace): string {
  return [
    detail === 'full' ? `${method}, every tile` : method,
    model,
    device.toUpperCase(),
    `${(timings.totalMs / 1000).toFixed(1)} s`,
    ...(seenAt
      ? [`seen at ${[...new Set(seenAt.map(({ width, height }) => `${width} × ${height}`))].join(', ')}`]
      : []),
  ].join(' · ');
}
