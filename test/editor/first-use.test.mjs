import { createReadStream } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { locateModel } from '../../src/models/store';
import { MODEL, QUESTION, scratchFolder } from '../support/cli.mjs';
import { startEditor } from '../support/editor.mjs';
import { serve } from '../support/server.mjs';

test('the first download is asked for, can fail or be cancelled, and then leads to an answer', async () => {
  const { checkpoint } = locateModel(MODEL);
  let [network, requests] = ['down', 0];
  const hub = await serve((request, response) => {
    requests++;
    if (network === 'down') return request.socket.destroy();
    const stalls = network === 'stalling' && request.url.endsWith('.safetensors');
    createReadStream(join(checkpoint, basename(request.url)), stalls ? { end: 100e6 } : {}).pipe(response, {
      end: !stalls,
    });
  });
  const folder = scratchFolder(onTestFinished);
  const settings = { 'icot.model': MODEL, 'workbench.colorTheme': 'Light Modern' };
  const editor = await startEditor(folder, { env: { ICOT_HOME: join(folder, 'store'), HF_ENDPOINT: hub }, settings });
  onTestFinished(() => editor.close());
  const { panel, page } = editor;
  const askAndAgree = async () => {
    await editor.ask(QUESTION);
    await panel.locator('#download').click();
  };

  await editor.chooseFromMenu(await editor.file('dashboard.PNG'));
  await editor.ask(QUESTION);
  expect(await panel.locator('.consent').innerText()).toContain('517 MB');
  await page.screenshot({ path: 'out/screenshots/consent.png' });
  await panel.locator('#cancel').click();
  expect([await panel.locator('.notice').innerText(), requests]).toEqual(['Cancelled.', 0]);

  await askAndAgree();
  expect(await panel.locator('.error').innerText()).toContain('Connect to the network');

  network = 'stalling';
  await askAndAgree();
  await panel.getByText('Downloading the model (517 MB)… 20%').waitFor();
  await page.screenshot({ path: 'out/screenshots/downloading.png' });
  await panel.locator('#stop').click();
  expect(await panel.locator('.notice').innerText()).toBe('Cancelled.');

  network = 'up';
  await askAndAgree();
  await panel.getByText(/Converting the model, once… \d+%/).waitFor();
  await panel.locator('.run').waitFor();
  expect(await panel.locator('.answer').innerText()).toContain('3.7');
});
