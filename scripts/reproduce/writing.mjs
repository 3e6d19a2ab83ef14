import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { format } from 'prettier';

const percent = (value) => (100 * value).toFixed(1);

export const scoreCell = ({ score, scoreInterval, failed }) =>
  `${percent(score)} [${scoreInterval.map(percent).join(', ')}]${failed ? `, ${failed} failed` : ''}`;

export const describeSetup = ({ model, maxTokens }) =>
  `${model}, at most ${maxTokens} tokens, on ${cpus().length} cores of ${cpus()[0].model.trim()}.`;

export const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

/** Replaces what stands between a page's two markers of this name. */
export async function writeSection(path, name, markdown) {
  const [start, end] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const page = readFileSync('docs/results.md', 'utf8');
  const rewritten = `${page.slice(0, page.indexOf(start))}${start}\n\n${markdown}\n\n${page.slice(page.indexOf(end))}`;
  writeFileSync(path, await format(rewritten, { parser: 'markdown' }));
}

/** Scores with their intervals, against evenly spaced patch counts. */
export function sweepPlot(points) {
  const top = Math.ceil(10 * Math.max(0.1, ...points.map(({ result }) => result.scoreInterval[1]))) / 10;
  const x = (index) => 90 + (index * 340) / (points.length - 1);
  const y = (score) => (210 - (190 * score) / top).toFixed(1);
  const label = (left, down, content, anchor = 'middle') =>
    `<text x="${left}" y="${down}" text-anchor="${anchor}">${content}</text>`;
  const marks = points.map(({ count, result: { score, scoreInterval } }, index) => {
    const whisker = `<path d="M${x(index)} ${y(scoreInterval[0])}V${y(scoreInterval[1])}" stroke="#0b63ce"/>`;
    return `${whisker}<circle cx="${x(index)}" cy="${y(score)}" r="4" fill="#0b63ce"/>${label(x(index), 228, count)}`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="480" height="260" font-family="sans-serif" font-size="12">
  <rect width="480" height="260" fill="#fff"/><path d="M56 20V210H464" fill="none" stroke="#57606a"/>
  ${[0, top / 2, top].map((score) => label(50, Number(y(score)) + 4, Math.round(100 * score), 'end')).join('')}
  <g transform="rotate(-90)">${label(-115, 18, 'ROUGE-L')}</g>${label(260, 250, 'patches a look')}
  <polyline points="${points.map(({ result }, index) => `${x(index)},${y(result.score)}`).join(' ')}" fill="none" stroke="#0b63ce"/>
  ${marks.join('\n  ')}
</svg>\n`;
}
