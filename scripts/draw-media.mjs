// Draws media/sample.png, a made-up service dashboard, and the extension's icon.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';

const text = (x, y, size, fill, content, extra = '') =>
  `<text x="${x}" y="${y}" font-size="${size}" fill="${fill}" ${extra}>${content}</text>`;
const card = (x, y, width, height) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="10" fill="#fff" stroke="#d5dae1" stroke-width="2"/>`;
const bold = 'font-weight="bold"';
const centred = 'text-anchor="middle"';

const figures = [
  ['Requests', '48,210', '#1f2933'],
  ['Latency', '182 ms', '#1f2933'],
  ['Error rate', '3.7%', '#c62828'],
].map(([label, value, colour], i) => {
  const x = 40 + i * 410;
  return card(x, 120, 380, 150) + text(x + 28, 172, 26, '#52606d', label) + text(x + 28, 238, 52, colour, value, bold);
});

const bars = Object.entries({ Mon: 12, Tue: 18, Wed: 9, Thu: 31, Fri: 14 }).map(([day, count], i) => {
  const [x, top] = [90 + i * 105, 690 - count * 8.5];
  const bar = `<rect x="${x}" y="${top}" width="66" height="${690 - top}" rx="4" fill="#2f6fed"/>`;
  return bar + text(x + 33, top - 10, 22, '#1f2933', count, centred) + text(x + 33, 726, 22, '#52606d', day, centred);
});

const services = [
  ['gateway', 'v2.4.1', 'Healthy'],
  ['search', 'v1.9.0', 'Healthy'],
  ['billing', 'v3.0.7', 'Down'],
  ['mailer', 'v0.8.3', 'Healthy'],
].map(([name, version, state], i) => {
  const y = 440 + i * 84;
  const rule = `<path d="M683 ${y - 52}H1212" stroke="#e4e7eb" stroke-width="2"/>`;
  const status = text(1080, y, 26, state === 'Down' ? '#c62828' : '#2e7d32', state, bold);
  return rule + text(683, y, 26, '#1f2933', name) + text(890, y, 26, '#52606d', version) + status;
});

const dashboard = `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="800" font-family="Liberation Sans, Arial">
  <rect width="1280" height="800" fill="#f3f5f8"/><rect width="1280" height="84" fill="#1f2933"/>
  ${text(40, 54, 32, '#fff', 'Production dashboard', bold)}${figures.join('')}
  ${card(40, 300, 585, 460)}${text(68, 352, 28, '#1f2933', 'Deploys per day', bold)}${bars.join('')}
  ${card(655, 300, 585, 460)}${text(683, 352, 28, '#1f2933', 'Services', bold)}${services.join('')}
</svg>`;

await sharp(Buffer.from(dashboard)).removeAlpha().png({ compressionLevel: 9 }).toFile('media/sample.png');

const number = `<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256" font-family="Liberation Sans, Arial">
  <rect width="256" height="256" fill="#fff"/>${text(48, 154, 72, '#000', '4827', bold)}
</svg>`;
await sharp(Buffer.from(number)).greyscale().removeAlpha().png({ compressionLevel: 9 }).toFile('media/self-check.png');

const glyph = readFileSync('media/icon.svg', 'utf8').replaceAll('currentColor', '#fff');
await sharp(Buffer.from(glyph), { density: 72 * 8 })
  .extend({ top: 32, bottom: 32, left: 32, right: 32, background: '#2f6fed' })
  .flatten({ background: '#2f6fed' })
  .toBuffer()
  .then((png) => sharp(png).toFile('media/icon.png'));
