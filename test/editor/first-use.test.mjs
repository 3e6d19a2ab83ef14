import { createReadStream, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { locateModel } from '../../src/models/store';
import { MODEL, QUESTION, scratchFolder } from '../support/cli.mjs';
import { startEditor } from '../support/editor.mjs';
import { serve } from '../support/server.mjs';

test('in an untrusted folder, the walkthrough leads to a download that can fail or be cancelled, and to an answer', async () => {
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
  const editor = await startEditor(folder, {
    env: { ICOT_HOME: join(folder, 'store'), HF_ENDPOINT: hub, HF_HUB_CACHE: folder },
    settings,
    isTrusted: false,
  });
  onTestFinished(() => editor.close());
  const { panel, page } = editor;
  const askAndAgree = async () => {
    await panel.getByRole('button', { name: 'Retry' }).click();
    await panel.locator('#download').click();
  };

  await editor.run('Welcome: Open Walkthrough');
  await page.getByRole('option', { name: 'Get Started with ICoT' }).click();
  await page.getByRole('button', { name: 'Try the Sample Image' }).click();
  await expect.poll(() => panel.locator('#question textarea:focus').inputValue(), { timeout: 60_000 }).toBe(QUESTION);
  await page.keyboard.press('Enter');
  expect(await panel.locator('.consent').innerText()).toContain('517 MB');
  expect(await editor.inspect('consent')).toEqual([]);
  await panel.locator('#cancel').click();
  expect([await panel.locator('.notice').innerText(), requests]).toEqual(['Cancelled.', 0]);

  await askAndAgree();
  expect(await panel.locator('.error').innerText()).toContain('Connect to the network');
  expect(await editor.inspect('failed')).toEqual([]);

  network = 'stalling';
  await askAndAgree();
  await panel.getByText('Downloading the model (517 MB)… 20%').waitFor();
  expect(await editor.inspect('downloading')).toEqual([]);
  await panel.locator('#stop').click();
  expect(await panel.locator('.notice').innerText()).toBe('Cancelled.');

  network = 'up';
  await askAndAgree();
  await panel.getByText(/Converting the model, once… \d+%/).waitFor();
  await panel.locator('.run').waitFor();
  expect(await panel.locator('.answer').innerText()).toContain('3.7');

  await page.getByRole('button', { name: /SmolVLM-256M · CPU/ }).click();
  const row = page.getByRole('option', { name: MODEL });
  expect(await row.innerText()).toMatch(/(?<!not )downloaded.*517 MB download · \d+ MB of memory · Apache-2.0/s);
  expect(await page.getByRole('option', { name: 'Qwen3-VL-2B' }).innerText()).toContain(
    'checked on random weights only',
  );
  await page.screenshot({ path: 'out/screenshots/models.png' });
  await row.hover();
  await row.getByRole('button', { name: 'Remove from This Machine' }).click();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect
    .poll(() => readdirSync(join(folder, 'store', 'models', MODEL.replace('/', '--'))), { timeout: 20_000 })
    .toEqual([]);
});
