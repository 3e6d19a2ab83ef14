import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { summarise } from '../../src/eval/summary';
import { renderReport } from '../../webview/report/page';
import { launchBrowser } from '../support/browser.mjs';
import { scratchFolder } from '../support/cli.mjs';

test('in a browser, the report filters to where two methods disagree, and text stays text', async () => {
  const answers = { direct: ['yes', 'no', 'no'], icot: ['yes', 'yes', 'no'], cot: ['no', 'no', 'no'] };
  const attempts = Object.entries(answers).flatMap(([method, given]) =>
    given.map((answer, index) => ({
      ...{ index, method, imageHash: 'a' },
      item: { id: `item-${index}`, question: '</script><img src=x>', answers: ['yes'], metric: 'contains' },
      trace: {
        ...{
          method,
          model: 'model',
          device: 'cpu',
          answer,
          finish: 'complete',
          timings: { totalMs: 900, reusedMs: 0 },
        },
        images: [{ name: 'a.png', width: 10, height: 10 }],
        steps: [{ text: 'A step.', regions: [{ image: 0, box: [0, 0, 5, 5] }] }],
      },
    })),
  );
  const path = join(scratchFolder(onTestFinished), 'report.html');
  writeFileSync(
    path,
    renderReport(summarise([{ identity: { questions: { name: 'set' }, settings: {} }, attempts }]), new Map()),
  );
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(path).href);
  const shown = () => page.locator('.item:visible b').allTextContents();

  expect([await shown(), await page.locator('.plot circle').count(), await page.locator('img').count()]).toEqual([
    ['item-0', 'item-1', 'item-2'],
    3,
    0,
  ]);
  await page.getByRole('checkbox').check();
  expect(await shown()).toEqual(['item-1']);
  await page.getByLabel('The other method').selectOption('cot');
  expect(await shown()).toEqual(['item-0']);
  await page.locator('.item:visible summary').click();
  expect(await page.locator('.step .crop:visible').count()).toBe(3);
});
