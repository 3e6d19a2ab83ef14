import type { Result } from '../../src/eval/summary';
import { html, type Html } from '../html';

const [WIDTH, HEIGHT] = [760, 340];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, 520, 14, 296];
const LABEL_HEIGHT = 15;

/** Round values from 0 to at least `largest`. */
function ticksTo(largest: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(largest / 5));
  const step = magnitude * ([1, 2, 5].find((factor) => largest <= 5 * factor * magnitude) ?? 10);
  return Array.from({ length: Math.ceil(largest / step) + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

/** Score against time, with each score's interval. Labels stand in a column, since points often coincide. */
export function renderPlot(results: Result[]): Html {
  const points = results
    .flatMap(({ label, score, scoreInterval: interval, meanMs }) =>
      score === null || !interval || meanMs === null ? [] : { label, score, interval, seconds: meanMs / 1000 },
    )
    .sort((a, b) => b.score - a.score || b.seconds - a.seconds);
  if (points.length === 0) return html``;
  const times = ticksTo(Math.max(0.1, ...points.map(({ seconds }) => seconds)));
  const scores = ticksTo(Math.max(0.05, ...points.map(({ interval }) => interval[1])));
  const x = (seconds: number) => LEFT + ((RIGHT - LEFT) * seconds) / Math.max(...times);
  const y = (score: number) => BOTTOM - ((BOTTOM - TOP) * score) / Math.max(...scores);

  let labelY = 0;
  const marks = points.map(({ label, score, interval, seconds }) => {
    labelY = Math.max(y(score), labelY + LABEL_HEIGHT);
    return html`<g class="point">
      <path class="leader" d="M${x(seconds)} ${y(score)}H${RIGHT}L${RIGHT + 14} ${labelY}" />
      <path d="M${x(seconds)} ${y(interval[0])}V${y(interval[1])}" />
      <circle cx="${x(seconds)}" cy="${y(score)}" r="4"><title>${label}</title></circle>
      <text x="${RIGHT + 18}" y="${labelY + 4}">${label}</text>
    </g>`;
  });
  return html`<svg class="plot" role="img" aria-label="Score against time" viewBox="0 0 ${WIDTH} ${Math.max(HEIGHT, labelY + LABEL_HEIGHT)}">
    <path class="axis" d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}" />
    ${scores.map((score) => html`<text x="${LEFT - 8}" y="${y(score) + 4}" text-anchor="end">${score}</text>`)}
    ${times.map((time) => html`<text x="${x(time)}" y="${BOTTOM + 16}" text-anchor="middle">${time}</text>`)}
    <text x="${(LEFT + RIGHT) / 2}" y="${BOTTOM + 36}" text-anchor="middle">seconds an item</text>
    <text transform="translate(12 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">score</text>
    ${marks}
  </svg>`;
}
