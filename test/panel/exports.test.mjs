import MarkdownIt from 'markdown-it';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { EXPORTS } from '../../src/panel/exports';
import { SAMPLE } from '../support/cli.mjs';
import { fileAt, openWindow } from '../support/panel-host.mjs';

const MARKUP = '<img src=x> ![a](https://example.invalid/a.png) [b](command:c) *d* #1 | `e`';

async function exported(extension, name) {
  const window = openWindow();
  await window.host.start([async () => ({ ...(await fileAt(SAMPLE)()), name: `${MARKUP}.png` })]);
  window.engine.reply = MARKUP;
  await window.ask(MARKUP);
  const { conversation, album } = window.host.session;
  return [await EXPORTS.find((format) => format.extension === extension).make(conversation, album, name), conversation];
}

test('Markdown links to crops that have the pixels of their regions, and all else in it is text', async () => {
  const [files, { exchanges }] = await exported('md', 'my (1) notes.md');
  const page = new MarkdownIt({ html: true }).render(files.get('my (1) notes.md'));
  const sources = [...page.matchAll(/<img src="?([^" ]+)/g)].map(([, source]) => decodeURIComponent(source));
  expect([...sources, 'my (1) notes.md']).toEqual([...files.keys()]);
  expect(page).not.toContain('<a ');
  expect(page).toContain(`<h2>${MARKUP.replace('<', '&lt;').replace('>', '&gt;')}</h2>`);
  const [left, top, right, bottom] = exchanges[0].attempts[0].trace.steps[0].regions[0].box;
  const expected = await sharp(SAMPLE)
    .extract({ left, top, width: right - left, height: bottom - top })
    .raw()
    .toBuffer();
  expect(expected.equals(await sharp(files.get(sources[1])).raw().toBuffer())).toBe(true);
});

test('the page holds its pictures and no markup from the conversation', async () => {
  const [files] = await exported('html', 'a.html');
  expect(files.get('a.html')).toContain('href="data:image/jpeg');
  expect(files.get('a.html')).not.toMatch(/<img|<a |<script/);
});

test('the JSON is the conversation', async () => {
  const [files, conversation] = await exported('json', 'a.json');
  expect(JSON.parse(files.get('a.json'))).toEqual(conversation);
});
