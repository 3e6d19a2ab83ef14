// Writes the screenshot question set: npm run screenshots -- FOLDER [SEED]
// Needs chromium and code-server on the PATH.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchBrowser } from '../../test/support/browser.mjs';
import { startEditor } from '../../test/support/editor.mjs';
import { PAGES, releaseNotes, sourceFile, styled } from './pages.mjs';

const ROUNDS = 4;
const QUESTIONS_A_PAGE = 4;
const VIEWPORT = { width: 1920, height: 1080 };
const [folder = 'out/screenshot-set', seed = '1'] = process.argv.slice(2);

let state = Number(seed) + 123_456;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
const dice = {
  number: (least, most) => least + Math.floor(random() * (most - least + 1)),
  one: (items) => items[dice.number(0, items.length - 1)],
  some: (items, count) =>
    items
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .slice(0, count)
      .map(([, item]) => item),
};

/** Runs in the page. */
function questionsInPage(page) {
  const boxOf = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left, top, right, bottom].map((edge) => Math.round(edge * page.ownerDocument.defaultView.devicePixelRatio));
  };
  const item = (question, element) => ({
    question,
    answer: element.textContent,
    metric: 'contains',
    boxes: [boxOf(element)],
  });
  const lookUps = [...page.querySelectorAll('[data-ask]')].map((element) => item(element.dataset.ask, element));
  for (const line of page.querySelectorAll('.view-line')) {
    const [, name, value] = /^const\s(\w+)\s=\s(\d+)/.exec(line.textContent) ?? [];
    const token = [...line.querySelectorAll('span > span')].find(({ textContent }) => textContent === value);
    if (token) lookUps.push(item(`What is the value of ${name}?`, token));
  }
  const pair = [...page.querySelectorAll('[data-compare]')];
  const answer = pair[0]?.textContent === pair[1]?.textContent ? 'Yes' : 'No';
  const comparisons = pair.slice(0, 1).map(({ dataset }) => ({
    question: dataset.compare,
    choices: ['Yes', 'No'],
    answer,
    metric: 'choice',
    boxes: pair.map(boxOf),
  }));
  return { lookUps, comparisons };
}

async function capture(page, name, fullPage = false) {
  const image = `images/${name}.png`;
  await page.screenshot({ path: join(folder, image), fullPage });
  const { lookUps, comparisons } = await page.locator('body').evaluate(questionsInPage);
  const questions = [...comparisons, ...dice.some(lookUps, QUESTIONS_A_PAGE)];
  return questions.map((question, index) => ({ id: `${name}-${index}`, image, ...question }));
}

async function capturePage(browser, name, body, { isDark, scale, fullPage }) {
  const page = await browser.newPage({ viewport: VIEWPORT, deviceScaleFactor: scale });
  await page.setContent(styled(body, isDark));
  return capture(page, name, fullPage).finally(() => page.close());
}

async function captureEditor(name, isDark) {
  const scratch = mkdtempSync(join(tmpdir(), 'icot-screenshots-'));
  const settings = { 'workbench.colorTheme': isDark ? 'Dark Modern' : 'Light Modern', 'editor.fontSize': 16 };
  const editor = await startEditor(scratch, { settings });
  try {
    writeFileSync(join(editor.workspace, 'limits.js'), sourceFile(dice));
    await editor.page.setViewportSize(VIEWPORT);
    await (await editor.file('limits.js')).click();
    // A number has a span of its own once the line is highlighted.
    await editor.page.locator('.view-line span > span', { hasText: /^\d+$/ }).nth(9).waitFor();
    return await capture(editor.page, name);
  } finally {
    await editor.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

mkdirSync(join(folder, 'images'), { recursive: true });
const browser = await launchBrowser();
const items = [];
// Both halves of the file hold every kind of page, both themes and both sizes.
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, [kind, render]] of Object.entries(PAGES).entries()) {
    const look = { isDark: (round + index) % 2 === 1, scale: (round + index) % 3 === 0 ? 2 : 1 };
    items.push(...(await capturePage(browser, `${kind}-${round}`, render(dice), look)));
  }
  items.push(...(await captureEditor(`editor-${round}`, round % 2 === 0)));
  if (round % 2 === 1)
    items.push(
      ...(await capturePage(browser, `tall-${round}`, releaseNotes(dice), {
        isDark: round > 1,
        scale: 1,
        fullPage: true,
      })),
    );
}
await browser.close();
writeFileSync(join(folder, 'questions.jsonl'), items.map((item) => `${JSON.stringify(item)}\n`).join(''));
console.log(`Wrote ${items.length} questions to ${join(folder, 'questions.jsonl')}`);
