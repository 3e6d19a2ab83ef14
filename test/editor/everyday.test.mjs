import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { contains } from '../../src/image/box';
import { ERROR_RATE_POINT, MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';
import { startEditor } from '../support/editor.mjs';

const THEMES = {
  'Light Modern': '.vscode-light',
  'Default High Contrast': '.vscode-high-contrast:not(.vscode-high-contrast-light)',
  'Default High Contrast Light': '.vscode-high-contrast-light',
  'Dark Modern': '.vscode-dark',
};
const folder = scratchFolder(afterAll);
const [toolInput, toolOutput] = ['input.json', 'output.json'].map((name) => join(folder, name));
const soon = (read) => expect.poll(read, { timeout: 240_000 });
let editor, panel, page;

/** Another extension. It calls the tool, and offers the sample on a file system of its own. */
async function packageCaller() {
  const cwd = join(folder, 'caller');
  const manifest = {
    name: 'caller',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.106.0' },
    main: 'main.js',
    activationEvents: ['onStartupFinished'],
    contributes: {
      commands: ['Call the Tool', 'Open a Virtual Image'].map((title, index) => ({
        command: `caller.${index}`,
        title,
      })),
    },
  };
  const main = `const [vscode, fs] = [require('vscode'), require('fs')];
    const [input, output, sample] = ${JSON.stringify([toolInput, toolOutput, SAMPLE])};
    exports.activate = () => {
      vscode.commands.registerCommand('caller.0', () => vscode.lm.invokeTool('icot_askAboutImage', { input: JSON.parse(fs.readFileSync(input)) })
        .then(({ content }) => content[0].value, ({ message }) => JSON.stringify({ message })).then((json) => fs.writeFileSync(output, json)));
      vscode.workspace.registerFileSystemProvider('virtual', { onDidChangeFile: new vscode.EventEmitter().event, watch: () => ({ dispose() {} }),
        stat: () => ({ type: 1, size: 1, ctime: 0, mtime: 0 }), readFile: () => fs.readFileSync(sample),
        readDirectory: () => [], createDirectory() {}, writeFile() {}, delete() {}, rename() {} }, { isReadonly: true });
      vscode.commands.registerCommand('caller.1', () => vscode.commands.executeCommand('icot.ask', vscode.Uri.parse('virtual:/far.png')));
    };`;
  mkdirSync(cwd);
  for (const [name, text] of Object.entries({
    'package.json': JSON.stringify(manifest),
    'main.js': main,
    '.vscodeignore': '',
  }))
    writeFileSync(join(cwd, name), text);
  const packagePath = join(folder, 'caller.vsix');
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

beforeAll(async () => {
  editor = await startEditor(folder, {
    settings: { 'icot.model': MODEL, 'icot.maxTokens': 24 },
    extensions: [await packageCaller()],
  });
  ({ panel, page } = editor);
  copyFileSync('media/self-check.png', join(editor.workspace, 'number.png'));
});
afterEach(
  ({ task }) =>
    task.result.state === 'fail' &&
    page.screenshot({ path: join('out', 'screenshots', `failed-${task.name.slice(0, 20).replace(/\W+/g, '-')}.png`) }),
);
afterAll(() => editor.close());

async function answerTo(question) {
  const attempt = await editor.ask(question);
  await attempt.locator('.run').waitFor();
  return attempt.locator('.markdown').innerText();
}

async function inEveryTheme(state) {
  const problems = [];
  for (const [theme, body] of Object.entries(THEMES)) {
    editor.configure({ 'workbench.colorTheme': theme });
    await panel.locator(`body${body}`).waitFor();
    await page.waitForTimeout(500);
    problems.push(...(await editor.inspect(`${state}, ${theme}`)).map((problem) => `${theme}: ${problem}`));
  }
  return problems;
}

test('the empty panel is accessible in every theme', async () => {
  await editor.run('ICoT: New Conversation');
  await panel.locator('.welcome').waitFor();
  expect(await inEveryTheme('empty')).toEqual([]);
});

test('a pasted screenshot gets an answer, a follow-up and an answer about a dragged box', async () => {
  await page.evaluate(
    (bytes) =>
      navigator.clipboard.write([
        new ClipboardItem({ 'image/png': new Blob([new Uint8Array(bytes)], { type: 'image/png' }) }),
      ]),
    [...readFileSync(SAMPLE)],
  );
  await panel.locator('.welcome h2').click();
  await page.keyboard.press('Control+V');
  await panel.locator('figcaption', { hasText: 'Pasted image 1.png · 1280 × 800' }).waitFor();
  expect(await answerTo(QUESTION)).toContain('3.7');
  expect(await answerTo('And the latency?')).toContain('182');
  const { x, y, width, height } = await panel.locator('.frame').boundingBox();
  await page.mouse.move(x + 0.03 * width, y + 0.14 * height);
  await page.mouse.down();
  await page.mouse.move(x + 0.33 * width, y + 0.35 * height, { steps: 4 });
  await page.mouse.up();
  expect(await answerTo('What is the number?')).toMatch(/48,?210/);
  expect(await inEveryTheme('done')).toEqual([]);
});

test('the conversation is there after a reload, and in History', async () => {
  const questions = () => panel.locator('.question').allInnerTexts();
  await page.reload();
  await soon(() => questions().catch(() => [])).toHaveLength(3);
  await editor.run('ICoT: New Conversation');
  await panel.locator('.welcome').waitFor();
  await editor.run('ICoT: Show History');
  await panel.locator('#query input').fill('latency');
  await panel.locator('.entry').waitFor();
  expect(await inEveryTheme('history')).toEqual([]);
  await panel.locator('.entry').click();
  await soon(questions).toEqual([QUESTION, 'And the latency?', 'What is the number?']);
});

test.each([
  ['HTML', 'html', 'data:image/jpeg'],
  ['Markdown', 'md', '-icot-images/'],
  ['JSON', 'json', '"version": 1'],
])('it is exported as %s', async (format, extension, mark) => {
  await editor.run('ICoT: Export Conversation');
  await page.getByRole('option', { name: new RegExp(`^${format}`) }).click();
  await page.getByRole('button', { name: 'OK', exact: true }).click();
  await panel.locator('#banner', { hasText: `-icot.${extension}` }).waitFor();
  const text = readFileSync(join(editor.workspace, `Pasted image 1-icot.${extension}`), 'utf8');
  expect([text.includes(mark), text.includes('And the latency?')]).toEqual([true, true]);
});

test('several images from the Explorer are asked about in an editor tab, with two methods side by side', async () => {
  await (await editor.file('dashboard.PNG')).click({ modifiers: ['Control'] });
  await (await editor.file('number.png')).click({ modifiers: ['Control'] });
  await editor.chooseFromMenu(await editor.file('number.png'));
  await soon(() => panel.locator('figcaption').count()).toBe(2);
  await answerTo(QUESTION);
  await page.screenshot({ path: 'out/screenshots/several.png' });
  await editor.run('ICoT: Open in Editor');
  await soon(() => panel.locator('html').evaluate((root) => root.clientWidth)).toBeGreaterThan(760);
  await panel.getByRole('button', { name: 'Compare with Another Method' }).click();
  await panel.getByRole('button', { name: 'icot-paper' }).click();
  await panel.locator('.run').nth(1).waitFor();
  await panel.getByRole('switch').click();
  await panel.locator('.step').first().hover();
  expect(await inEveryTheme('wide')).toEqual([]);
  await panel.locator('button.regions').first().click();
  await panel.locator('#canvas image').waitFor();
  expect(await editor.inspect('viewer')).toEqual([]);
  await editor.run('View: Close All Editors');
});

test('another extension gets an answer with its regions, and needs consent for a file outside the workspace', async () => {
  const call = async (path, decision) => {
    rmSync(toolOutput, { force: true });
    writeFileSync(toolInput, JSON.stringify({ path, question: QUESTION }));
    await editor.run('Call the Tool');
    if (decision) await page.getByRole('dialog').getByRole('button', { name: decision }).click();
    await soon(() => existsSync(toolOutput) && readFileSync(toolOutput, 'utf8')).toBeTruthy();
    return JSON.parse(readFileSync(toolOutput, 'utf8'));
  };
  const { answer, steps } = await call('dashboard.PNG');
  expect([answer, contains(steps[0].regions[0].box, ERROR_RATE_POINT)]).toEqual([expect.stringContaining('3.7'), true]);

  copyFileSync(SAMPLE, join(folder, 'project-2.png'));
  symlinkSync(SAMPLE, join(editor.workspace, 'link.png'));
  for (const path of ['../project-2.png', 'link.png'])
    expect((await call(path, 'Cancel')).message).toContain('did not allow');
  expect((await call(SAMPLE, 'Allow')).answer).toContain('3.7');
});

test('an image on a virtual file system opens', async () => {
  await editor.run('Open a Virtual Image');
  await soon(() => panel.locator('figcaption').allInnerTexts()).toEqual([
    expect.stringContaining('far.png · 1280 × 800'),
  ]);
});

test('the status bar shows the model until it has been idle, and the log says so', async () => {
  const item = page.getByRole('button', { name: /SmolVLM-256M · CPU/ });
  await item.waitFor();
  editor.configure({ 'icot.unloadAfterSeconds': 1 });
  await item.waitFor({ state: 'detached' });
  await editor.run('ICoT: Show Log');
  await soon(() => page.locator('.output-view').innerText()).toMatch(/Unloaded\sthe\smodel/);
});
