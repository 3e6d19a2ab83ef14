import { expect, test } from 'vitest';
import { renderTracePage } from '../../webview/page';

test("a question, a file's name and a model's text all stay text", () => {
  const markup = `"><script>alert('x')</script>`;
  const trace = {
    ...{
      question: markup,
      method: 'icot',
      model: markup,
      device: 'cpu',
      answer: markup,
      finish: 'loop',
      timings: { totalMs: 1 },
    },
    images: [{ name: markup, width: 10, height: 10 }],
    steps: [{ text: markup, regions: [{ image: 0, box: [1, 2, 5, 8] }] }],
  };
  const page = renderTracePage(trace, ['data:image/jpeg;base64,']);
  expect(page).not.toContain('<script');
  expect(page).toContain('&#34;&#62;&#60;script&#62;');
  expect(page).toContain('began to repeat itself');
});
