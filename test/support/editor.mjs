import { execFileSync, spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { SAMPLE } from './cli.mjs';
import { launchBrowser, which } from './browser.mjs';

const BASE_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.enabled': false,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': 'Dark Modern',
};

/** A real VS Code (`code-server` on the PATH) with out/icot.vsix installed, open on a folder that holds the sample. */
export async function startEditor(folder, { env = {}, settings = {} }) {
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
  execFileSync('code-server', [...flags, '--install-extension', resolve('out/icot.vsix')], options);
  const serving = [
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-workspace-trust',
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
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  page.setDefaultTimeout(90_000);
  await page.goto(url);
  const webview = (extension) =>
    page.frameLocator(`iframe.webview[src*="extensionId=${extension}"]`).frameLocator('#active-frame');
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
      await panel.locator('#question textarea').fill(question);
      await panel.locator('#question textarea').press('Enter');
      await panel.locator('.question', { hasText: question }).waitFor();
    },
    async close() {
      await browser.close();
      process.kill(-server.pid, 'SIGKILL');
    },
  };
}
