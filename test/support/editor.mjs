import { execFileSync, spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import axe from 'axe-core';
import { SAMPLE } from './cli.mjs';
import { launchBrowser, which } from './browser.mjs';

const BASE_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'never',
  'window.dialogStyle': 'custom',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': 'Dark Modern',
};

/** A real VS Code (`code-server` on the PATH) with out/icot.vsix installed, open on a folder that holds the sample. */
export async function startEditor(folder, { env = {}, settings = {}, extensions = [], isTrusted = true }) {
  const [workspace, data] = [join(folder, 'project'), join(folder, 'data')];
  mkdirSync(workspace);
  copyFileSync(SAMPLE, join(workspace, 'dashboard.PNG'));
  const settingsPath = (scope) => join(data, scope, 'settings.json');
  // The server's own file counts for settings of machine scope, such as the model. And unlike the user's, it is
  // always read again when it changes on disk.
  const configure = (changes) => writeFileSync(settingsPath('Machine'), JSON.stringify({ ...settings, ...changes }));
  for (const scope of ['User', 'Machine']) mkdirSync(join(data, scope), { recursive: true });
  writeFileSync(settingsPath('User'), JSON.stringify({ ...BASE_SETTINGS, ...settings }));
  configure({});

  const flags = [
    '--user-data-dir',
    data,
    '--extensions-dir',
    join(folder, 'extensions'),
    '--config',
    join(folder, 'config.yaml'),
  ];
  // conda-forge's launcher takes Node from the PATH, and needs the one that was installed beside it.
  const PATH = [dirname(which('code-server')), process.env.PATH].join(delimiter);
  const options = { env: { ...process.env, PATH, EXTENSIONS_GALLERY: '{}', ...env } };
  const installs = ['out/icot.vsix', ...extensions].flatMap((vsix) => ['--install-extension', resolve(vsix)]);
  execFileSync('code-server', [...flags, ...installs], options);
  const serving = [
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    ...(isTrusted ? ['--disable-workspace-trust'] : []),
  ];
  const server = spawn('code-server', [...flags, ...serving, workspace], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let url;
  for await (const line of createInterface(server.stdout)) if ((url = /listening on (http\S+)/.exec(line)?.[1])) break;
  server.stdout.resume();

  const browser = await launchBrowser();
  const page = await browser.newPage({
    viewport: { width: 1280, height: 860 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(240_000);
  await page.goto(url);
  const webview = (extension) =>
    page.locator(`iframe.webview[src*="extensionId=${extension}"]`).last().contentFrame().frameLocator('#active-frame');
  const panel = webview('icot');

  return {
    page,
    panel,
    preview: webview('vscode.media-preview'),
    workspace,
    configure,
    savedSettings: () =>
      Object.assign(...['User', 'Machine'].map((scope) => JSON.parse(readFileSync(settingsPath(scope), 'utf8')))),
    async file(name) {
      const entry = page.getByRole('treeitem', { name, exact: true });
      if (!(await page.locator('.explorer-folders-view').isVisible())) await page.keyboard.press('Control+Shift+E');
      return entry;
    },
    /** The item is missing from menus until the extension host is up. */
    async chooseFromMenu(target) {
      const item = page.getByRole('menuitem', { name: 'Ask About This Image' });
      for (let attempt = 0; attempt < 30; attempt++) {
        await target.click({ button: 'right' });
        // A menu ignores clicks in its first moments.
        await page.waitForTimeout(500);
        if (await item.isVisible()) return item.click();
        await page.keyboard.press('Escape');
      }
      throw new Error('The menu has no "Ask About This Image".');
    },
    async ask(question) {
      const count = await panel.locator('.question').count();
      await panel.locator('#question textarea').fill(question);
      await panel.locator('#question textarea').press('Enter');
      await panel.locator('.question').nth(count).waitFor();
      return panel.locator('.attempt').nth((await panel.locator('.attempt').count()) - 1);
    },
    /** From the Command Palette, which lacks ours until the extension host is up. */
    async run(command) {
      const option = page.getByRole('option', { name: command }).first();
      for (let attempt = 0; attempt < 30; attempt++) {
        await page.locator('.command-center-center').click();
        await page.keyboard.type(`>${command}`);
        if (
          await option.waitFor({ timeout: 3000 }).then(
            () => true,
            () => false,
          )
        )
          return option.click();
        await page.keyboard.press('Escape');
      }
      throw new Error(`There is no command "${command}".`);
    },
    /** Leaves a screenshot, and gives what axe-core finds serious in the panel. */
    async inspect(name) {
      await page.screenshot({ path: join('out', 'screenshots', `${name}.png`) });
      return panel.locator('html').evaluate(async (root, source) => {
        // Playwright's own evaluation is exempt from the page's policy.
        if (!window.axe) (0, eval)(source);
        const { violations } = await window.axe.run(root, { preload: false });
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
      }, axe.source);
    },
    async close() {
      await browser.close();
      process.kill(-server.pid, 'SIGKILL');
    },
  };
}
