import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { contains } from '../../src/image/box';
import { ERROR_RATE_POINT, MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';
import { startEditor } from '../support/editor.mjs';

const folder = scratchFolder(afterAll);
let editor, panel, page;

beforeAll(async () => {
  editor = await startEditor(folder, { settings: { 'icot.model': MODEL } });
  ({ panel, page } = editor);
  for (const name of ['tab.png', 'picture.png', 'palette.png', 'fleeting.png'])
    copyFileSync(SAMPLE, join(editor.workspace, name));
  writeFileSync(join(editor.workspace, 'notes.png'), 'not a picture');
});
afterEach(({ task }) =>
  page.screenshot({ path: join('out', 'screenshots', `${task.name.slice(0, 40).replace(/\W+/g, '-')}.png`) }),
);
afterAll(() => editor.close());

const showing = (name) => panel.locator('figcaption', { hasText: name }).waitFor();
const last = () => panel.locator('.attempt').last();
const finished = () => last().locator('.run').waitFor();

async function regionsShown() {
  const viewBoxes = await last()
    .locator('.step .crop')
    .evaluateAll((crops) => crops.map((crop) => crop.getAttribute('viewBox')));
  return viewBoxes
    .map((viewBox) => viewBox.split(' ').map(Number))
    .map(([x, y, width, height]) => [x, y, x + width, y + height]);
}

async function openFromExplorer(name) {
  await editor.chooseFromMenu(await editor.file(name));
}

test('right-clicking an image and asking shows a step, its region and the right answer', async () => {
  await openFromExplorer('dashboard.PNG');
  await showing('dashboard.PNG');
  // The cursor is already in the question box.
  await panel.locator('#question textarea:focus').waitFor();
  await page.keyboard.type(QUESTION);
  await page.keyboard.press('Enter');
  await finished();
  expect(await panel.locator('.answer').innerText()).toContain('3.7');
  expect(await panel.locator('.step .text').innerText()).toContain('3.7');
  expect((await regionsShown()).map((box) => contains(box, ERROR_RATE_POINT))).toEqual([true]);
  expect(await panel.locator('.mark text').allTextContents()).toEqual(['1']);
});

test('the answer is still there after the view was hidden', async () => {
  await editor.file('dashboard.PNG');
  await page.getByRole('tab', { name: 'ICoT' }).click();
  expect(await panel.locator('.answer').innerText()).toContain('3.7');
  expect(await panel.locator('#pictures image').getAttribute('href')).toMatch(/^data:image/);
});

test('changing the patch count and the signal token changes the next answer, with no reload', async () => {
  const sharesAfterAsking = async (question, settings) => {
    editor.configure({ 'icot.maxTokens': 16, ...settings });
    // VS Code gives no sign that it has read the file.
    await page.waitForTimeout(3000);
    await openFromExplorer('dashboard.PNG');
    await panel.locator('.question').waitFor({ state: 'detached' });
    await editor.ask(question);
    await finished();
    return (await regionsShown()).map(([left, top, right, bottom]) =>
      Math.round((128 * (right - left) * (bottom - top)) / (1280 * 800)),
    );
  };
  expect(
    await sharesAfterAsking('Describe this image in detail.', {
      'icot.patchCount': 20,
      'icot.signalToken': '\\n\\n\\n',
    }),
  ).toEqual([20]);
  expect(
    await sharesAfterAsking('Describe this image in detail', { 'icot.patchCount': 4, 'icot.signalToken': ' ' }),
  ).toEqual([4, 4]);
  expect(await panel.locator('.notice').innerText()).toContain('token limit');
});

test('a wrong setting is named, and the question is kept', async () => {
  editor.configure({ 'icot.patchCount': 0 });
  await page.waitForTimeout(3000);
  await editor.ask(QUESTION);
  expect(await panel.locator('.error').innerText()).toContain('icot.patchCount is 0');
  expect(await panel.locator('.question').last().innerText()).toBe(QUESTION);
  editor.configure({});
  await page.waitForTimeout(3000);
});

test('the picker chooses staged and a search, whose sections and losing candidates the panel shows', async () => {
  const pick = async (setting, value) => {
    await panel.locator(`#${setting}`).click();
    await panel.locator(`#${setting} vscode-option[value="${value}"]`).click();
    await expect.poll(() => editor.savedSettings()[`icot.${setting}`], { timeout: 20_000 }).toBe(value);
  };
  editor.configure({ 'icot.maxTokens': 60, 'icot.method': 'cot' });
  await panel.locator('#method[current-value="cot"]').waitFor();
  expect(await panel.locator('#search').isVisible()).toBe(false);
  await pick('method', 'staged');
  await pick('search', 'stage');
  await editor.ask('Which service has a problem?');
  await finished();
  expect(await panel.locator('.heading').allTextContents()).toEqual(['Summary', 'Caption', 'Reasoning', 'Conclusion']);
  await panel.locator('.candidates summary').first().click();
  expect(await panel.locator('.candidates li').first().innerText()).toMatch(/^0\.\d\d\s+\w+/);
  await page.screenshot({ path: 'out/screenshots/staged.png' });

  await pick('method', 'scaffold');
  await editor.ask(QUESTION);
  await finished();
  expect(await panel.getByAltText('Dotted image').evaluate((image) => image.naturalWidth)).toBeGreaterThan(500);
  editor.configure({});
  await panel.locator('#method[current-value="icot"]').waitFor();
});

test('an unsure answer says so, and offers to read the whole image closely', async () => {
  // A strip has few tiles.
  await sharp(SAMPLE)
    .extract({ left: 0, top: 0, width: 1280, height: 300 })
    .toFile(join(editor.workspace, 'strip.png'));
  await openFromExplorer('strip.png');
  await showing('strip.png');
  await editor.ask('Who is on call? Give a name.');
  await finished();
  expect(await panel.locator('.notice').innerText()).toContain('unsure');
  await page.screenshot({ path: 'out/screenshots/unsure.png' });
  await panel.locator('[data-action=reread]').click();
  await panel.locator('.run', { hasText: 'every tile' }).waitFor();
  expect(await panel.locator('[data-action=reread]').count()).toBe(0);
});

test('Stop ends an answer and keeps what was written', async () => {
  await editor.ask('Describe everything in this image in great detail.');
  await last().locator('.step .text', { hasText: /\w/ }).first().waitFor();
  await page.screenshot({ path: 'out/screenshots/streaming.png' });
  await panel.locator('#stop').click();
  expect(await last().locator('.notice').innerText()).toBe('Stopped.');
  expect(await last().locator('.step .text').first().innerText()).not.toBe('');
});

test('the command is on the tab, on the picture itself and in the Command Palette', async () => {
  const openTab = async (name) => {
    await (await editor.file(name)).click();
    await editor.preview.locator(`img[src*="${name}"]`).waitFor();
  };
  await openTab('tab.png');
  await editor.chooseFromMenu(page.getByRole('tab', { name: /tab\.png/ }));
  await showing('tab.png');

  await openTab('picture.png');
  await editor.chooseFromMenu(editor.preview.locator('img'));
  await showing('picture.png');

  await openTab('palette.png');
  await page.keyboard.press('F1');
  await page.keyboard.type('Ask About This Image');
  await page.getByRole('option', { name: /ICoT: Ask About This Image/ }).click();
  await showing('palette.png');
  expect(await panel.locator('.step').count()).toBe(0);
});

test('bad input gets one message, and the next question works', async () => {
  await openFromExplorer('notes.png');
  expect(await panel.locator('.error').innerText()).toContain('notes.png is not an image');
  expect(await panel.locator('#question').isVisible()).toBe(false);

  await openFromExplorer('fleeting.png');
  await showing('fleeting.png');
  await panel.locator('#ask').click();
  expect(await panel.locator('.error').innerText()).toContain('question is empty');

  // The conversation has its own copy.
  rmSync(join(editor.workspace, 'fleeting.png'));
  await editor.ask(QUESTION);
  await finished();
  expect(await panel.locator('.answer').innerText()).toContain('3.7');
});
