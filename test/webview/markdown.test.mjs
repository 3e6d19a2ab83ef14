import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { portableMarkdown, renderMarkdown } from '../../webview/markdown';

test.each(['31.', '- 5', '# 12', '__init__.py', '2*3*4', 'C:\\Users\\.config', '[a](command:b)', 'snake_case_name'])(
  'the answer %s is shown as it was written',
  (text) => expect(renderMarkdown(text).source).toBe(`<p>${text}</p>\n`),
);

test('ordinary Markdown is exported unchanged', () => {
  const text = 'It is **down**:\n\n| a | b |\n| - | -: |\n| 1 | 2 |\n\n```js\nx < 1\n```';
  expect(portableMarkdown(text)).toBe(text);
});

test('no text makes a link, an image or a tag of its own, or swallows what follows it in an export', () => {
  const pieces = [
    '<script>',
    '<img src=x>',
    '![a](',
    '[a]',
    '(http://a)',
    ': ',
    '<http://a>',
    '<!--',
    '```',
    '`',
    '\n',
    '\n\n',
    '    ',
    '|',
    '-',
    '*',
    '\\',
    'a',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 }).map((parts) => parts.join(''));
  const check = (text) => {
    const elsewhere = new MarkdownIt({ html: true }).render(`${portableMarkdown(text)}\n\nAfter`);
    expect(renderMarkdown(text).source + elsewhere).not.toMatch(/<(a |img|script|!--)/);
    expect(elsewhere).toMatch(/<p>After<\/p>\n$/);
  };
  fc.assert(fc.property(texts, check), { seed: 7, numRuns: 2000 });
});
