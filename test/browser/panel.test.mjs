// The built webview in a real browser, joined to the real host. Only the model follows a script.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { renderShell } from '../../webview/panel/shell';
import { launchBrowser } from '../support/browser.mjs';
import { SAMPLE } from '../support/cli.mjs';
import { fileAt, openWindow } from '../support/panel-host.mjs';
import { serve } from '../support/server.mjs';

const NUMBER = resolve('media/self-check.png');
const THREE_STEPS = ['First', 'Second', 'Third'].map((word) => `${word} a b c d e f g h.\n`).join('');
let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

async function openPanel({ images = [SAMPLE], width = 380, height = 900 } = {}) {
  const [requests, errors] = [[], []];
  const url = await serve((request, response) => {
    if (request.url === '/') return response.setHeader('content-type', 'text/html').end(renderShell('.', "'self'"));
    if (request.url === '/main.js') return response.end(readFileSync('dist/webview/main.js'));
    if (request.url !== '/panel.css') return response.end(requests.push(request.url) && '');
    // The colours of an exported page stand in for a theme.
    const theme = /:root {.*?}/s.exec(readFileSync('webview/page.css', 'utf8'))[0];
    response
      .setHeader('content-type', 'text/css')
      .end(`${readFileSync('dist/webview/panel.css')}${theme}body{font:13px sans-serif}`);
  });
  const page = await browser.newPage({ viewport: { width, height } });
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => errors.push(error));
  onTestFinished(() => page.close().then(() => expect(errors).toEqual([])));
  const post = (message) =>
    void page.evaluate((json) => window.postMessage(JSON.parse(json)), JSON.stringify(message)).catch(() => undefined);
  const opened = openWindow({ post });
  await opened.host.start(images.map(fileAt));
  await page.exposeFunction('toHost', (message) => void opened.send(message));
  await page.addInitScript(() => {
    window.acquireVsCodeApi = () => ({
      postMessage: window.toHost,
      getState: () => JSON.parse(sessionStorage.state ?? 'null'),
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    });
  });
  await page.goto(url);
  const box = page.locator('#question textarea');
  const type = (text) => box.fill(text).then(() => box.press('Enter'));
  const settled = async (count) => {
    await expect.poll(() => opened.engine.questions.length, { timeout: 20_000 }).toBe(count);
    await opened.idle();
    await page.locator('#stop').waitFor({ state: 'hidden' });
  };
  return {
    ...opened,
    page,
    url,
    requests,
    box,
    type,
    settled,
    ask: (text, count = opened.engine.questions.length + 1) => type(text).then(() => settled(count)),
    press: (name) => page.getByRole('button', { name, exact: true }).last().click(),
    shows: (selector) => expect.poll(() => page.locator(selector).allInnerTexts(), { timeout: 20_000 }),
    /** Between two points given as shares of a picture. */
    async drag(from, to, image = 0) {
      const frame = await page.locator('#stage .frame').nth(image).boundingBox();
      const at = ([x, y]) => [frame.x + x * frame.width, frame.y + y * frame.height];
      await page.mouse.move(...at(from));
      await page.mouse.down();
      await page.mouse.move(...at(to), { steps: 3 });
      await page.mouse.up();
    },
  };
}

const near = (box) => box.map((edge) => expect.closeTo(edge, -1.2));

test('the empty panel leads to the sample with its question, or to the file picker', async () => {
  const panel = await openPanel({ images: [] });
  await panel.press('Try a Sample');
  await panel.shows('figcaption').toEqual(['sample.png · 1280 × 800']);
  await expect.poll(() => panel.box.inputValue()).toBe('What is the error rate?');
  await panel.press('Remove sample.png');
  await panel.press('Choose Images…');
  await panel.shows('figcaption').toEqual(['sample.png · 1280 × 800']);
});

test('images are pasted, dropped as files and dropped from the Explorer, and a bad one is named', async () => {
  const { page, shows, ask } = await openPanel({ images: [] });
  const transfer = (type, name, bytes, uri) =>
    page.evaluate(
      ([type, name, bytes, uri]) => {
        const data = new DataTransfer();
        if (uri) data.setData('text/uri-list', uri);
        else data.items.add(new File([new Uint8Array(bytes)], name));
        const event =
          type === 'paste'
            ? new ClipboardEvent(type, { clipboardData: data })
            : new DragEvent(type, { dataTransfer: data });
        document.dispatchEvent(event);
      },
      [type, name, bytes && [...bytes], uri],
    );
  await transfer('paste', 'image.png', readFileSync(NUMBER));
  await shows('figcaption').toHaveLength(1);
  await transfer('drop', 'notes.png', Buffer.from('notes'));
  await shows('#banner').toEqual([expect.stringContaining('notes.png is not an image')]);
  await transfer('drop', '<b>ü.png', readFileSync('media/icon.png'));
  await shows('figcaption').toHaveLength(2);
  await transfer('drop', '', undefined, pathToFileURL(SAMPLE).href);
  await shows('figcaption span[title]').toEqual([
    'Pasted image 1.png · 256 × 256',
    '<b>ü.png · 256 × 256',
    'sample.png · 1280 × 800',
  ]);
  await ask('What changed?');
  await shows('.source').toEqual([expect.stringMatching(/\.png$/)]);
});

test('Enter sends, Shift+Enter breaks the line, Up and Down recall, and a follow-up has the earlier answer', async () => {
  const { box, page, ask, settled, shows, engine } = await openPanel();
  await box.fill('One');
  await box.press('Shift+Enter');
  await page.keyboard.type('two?');
  await box.press('Enter');
  await settled(1);
  await ask('Three?');
  await shows('.question').toEqual(['One\ntwo?', 'Three?']);
  expect(engine.questions[1].earlier).toMatchObject([{ question: 'One\ntwo?', answer: 'It is 3.7%.' }]);
  const after = (key) =>
    box
      .press(key)
      .then(() => page.waitForTimeout(50))
      .then(() => box.inputValue());
  expect([await after('ArrowUp'), await after('ArrowUp'), await after('ArrowDown')]).toEqual([
    'Three?',
    'One\ntwo?',
    'Three?',
  ]);
  await box.fill('Unsent');
  expect(await after('ArrowUp')).toBe('Unsent');
  await page.reload();
  await shows('.answer .markdown').toHaveLength(2);
  expect(await box.inputValue()).toBe('Unsent');
});

test('a question waits its turn or is cancelled, and Escape stops only the one that runs', async () => {
  const { page, type, shows, engine, press, settled } = await openPanel();
  engine.isHeld = ({ question, steps }) => question === 'One?' && steps[0]?.text === 'It is';
  for (const question of ['One?', 'Two?', 'Three?']) await type(question);
  await shows('.waiting').toHaveLength(2);
  await press('Cancel This Question');
  await shows('.step .text').toEqual(['It is']);
  await page.keyboard.press('Escape');
  await settled(2);
  await shows('.notice').toEqual(['Stopped.', 'Cancelled.']);
  await shows('.step .text').toEqual(['It is', 'It is 3.7%.']);
});

test('a question is edited and resent, a failed one retried, and an answer copied', async () => {
  const { box, ask, press, shows, engine, editor, settled } = await openPanel();
  engine.before = () => Promise.reject(new Error('No <b>memory</b>.'));
  await ask('Wat?');
  await shows('.error').toEqual(['No <b>memory</b>.']);
  engine.before = () => undefined;
  await press('Retry');
  await settled(2);
  await press('Edit and Resend');
  await expect.poll(() => box.inputValue()).toBe('Wat?');
  await ask('What?');
  await shows('.question, .error').toEqual(['What?']);
  await press('Copy the Answer');
  await expect.poll(() => editor.clipboard).toBe('It is 3.7%.');
});

test('a dragged box is asked about, and names its image', async () => {
  const { drag, ask, engine, shows } = await openPanel({ images: [NUMBER, SAMPLE], width: 700 });
  await drag([0.75, 0.5], [0.25, -0.02], 1);
  await shows('#chips .chip').toEqual([expect.stringContaining('in sample.png')]);
  await ask('What is this?');
  expect(engine.questions[0].region).toEqual({ image: 1, box: near([320, 0, 960, 400]) });
  await shows('.asked').toEqual([expect.stringContaining('in sample.png')]);
  await ask('And the whole?');
  expect(engine.questions[1].region).toBeUndefined();
});

test('"look here instead" keeps the earlier steps and reruns from the corrected one', async () => {
  const { page, drag, ask, engine, attempts, settled, shows } = await openPanel();
  engine.reply = THREE_STEPS;
  await ask('Describe it.');
  const [first] = attempts()[0].trace.steps;
  await page.locator('.step').nth(1).hover();
  await page.locator('.correct').nth(1).click();
  await drag([0.1, 0.5], [0.4, 0.9]);
  await settled(2);
  expect(attempts()[0].trace.steps.slice(0, 2)).toMatchObject([
    first,
    { corrected: true, regions: [{ box: near([128, 400, 512, 720]) }] },
  ]);
  await shows('.step .aside').toEqual(['Looked where you pointed.']);
});

test('the keyboard alone selects a box, opens a region and corrects a step', async () => {
  const { page, engine, settled, shows } = await openPanel();
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const tabTo = async (name) => {
    const target = page.getByRole('button', { name }).first();
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((element) => element.matches(':focus'))); presses++) {
      expect(presses).toBeLessThan(60);
      await keys('Tab');
    }
  };
  await tabTo('Select a Part');
  await keys('Enter', 'ArrowRight', 'Shift+ArrowDown', 'Enter', 'A', 'Enter');
  await settled(1);
  expect(engine.questions[0].region.box).toEqual([352, 200, 992, 620]);
  await shows('#announcer').toEqual(['It is 3.7%.']);
  await tabTo('Open the region of step 1');
  expect(await page.locator('.step.lit').count()).toBe(1);
  await keys('Enter');
  await page.locator('#canvas:focus').waitFor();
  await keys('Escape');
  await tabTo('Look Here Instead');
  await keys('Enter', 'ArrowLeft', 'Enter');
  await settled(2);
  expect(engine.questions[1].corrections).toMatchObject([{ step: 0 }]);
});

test('settings are seen and changed in the panel, and follow a change from outside', async () => {
  const { page, ask, engine, settings, host, shows } = await openPanel();
  await page.locator('#tuning-summary').click();
  for (const [id, value] of Object.entries({ patchCount: '6', signalToken: '.' })) {
    await page.locator(`#${id} input`).fill(value);
    await page.keyboard.press('Tab');
    await expect.poll(() => settings[id]).toBe(value);
  }
  await page.locator('#method').click();
  await page.locator('#method vscode-option[value=cot]').click();
  await ask('Why?');
  expect(engine.questions[0].settings).toMatchObject({ method: 'cot', patchCount: 6, signalToken: '.' });
  settings.model = 'Org/Other-Instruct';
  host.showPicks();
  await shows('#tuning-summary').toEqual(['Other · patches 6 · signal .']);
});

test("two methods stand side by side, and the paper's shows its very patches", async () => {
  const { page, ask, press, engine, settled, shows, attempts } = await openPanel({ width: 1200 });
  engine.reply = THREE_STEPS;
  await ask('Why?');
  await press('Compare with Another Method');
  await press('icot-paper');
  await settled(2);
  await shows('.method').toEqual(['icot', 'icot-paper']);
  const [left, right] = await Promise.all([0, 1].map((index) => page.locator('.attempt').nth(index).boundingBox()));
  expect([right.y, right.x > left.x + left.width]).toEqual([left.y, true]);
  const crops = page.locator('.patches').first().locator('.crop');
  expect(await crops.evaluateAll((all) => all.map((crop) => crop.getAttribute('viewBox')))).toEqual(
    attempts()[1].trace.steps[1].regions.map(({ box }) => `${box[0]} ${box[1]} 160 100`),
  );
});

test('a step and its region light each other, and the heat map is of the step pointed at', async () => {
  const { page, ask, engine, shows, attempts } = await openPanel();
  engine.reply = THREE_STEPS;
  await ask('Describe it.');
  await page.locator('.step').nth(1).hover();
  expect(await page.locator('.marks .lit text').allTextContents()).toEqual(['2']);
  await page.locator('.marks [data-step="2"] .outline').hover();
  await shows('.step.lit .number').toEqual(['3']);
  expect(await page.locator('.heat').count()).toBe(0);
  await page.getByRole('switch', { name: 'Heat map' }).click();
  await page.locator('.step').first().hover();
  await shows('.stage-bar .hint').toEqual(['Attention of step 1']);
  const classes = await page
    .locator('.heat rect')
    .evaluateAll((cells) => cells.map((cell) => cell.getAttribute('class')));
  const peak = attempts()[0].trace.steps[0].heat[0].rows.join('').indexOf('f');
  expect([classes.length, classes[peak]]).toEqual([64, 'heat-5']);
});

test('a click opens a region with its original pixels, to be zoomed, panned and selected', async () => {
  const { page, ask, press, shows } = await openPanel();
  await ask('Why?');
  await page.locator('button.regions').click();
  const view = () => page.locator('#canvas svg').evaluate(({ viewBox: { baseVal } }) => [baseVal.x, baseVal.width]);
  const detail = await page.locator('#canvas image').evaluate((image) => ({
    url: image.href.baseVal,
    part: {
      left: image.x.baseVal.value,
      top: image.y.baseVal.value,
      width: image.width.baseVal.value,
      height: image.height.baseVal.value,
    },
  }));
  const shown = await sharp(Buffer.from(detail.url.split(',')[1], 'base64'))
    .raw()
    .toBuffer();
  expect(shown.equals(await sharp(SAMPLE).extract(detail.part).raw().toBuffer())).toBe(true);
  const [, wide] = await view();
  await page.mouse.move(190, 450);
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await view())[1]).toBeCloseTo(wide / 1.4 ** 2, 1);
  const [before, narrow] = await view();
  await page.mouse.down();
  await page.mouse.move(95, 450);
  await page.mouse.up();
  expect((await view())[0]).toBeCloseTo(before + narrow / 4, 1);
  await press('Select What Is in View');
  await shows('#chips .chip').toEqual([expect.stringContaining('in sample.png')]);
});

test('an answer has code and tables, loads nothing, links nowhere, and fits in 250 pixels', async () => {
  const { page, ask, engine, shows, url, requests } = await openPanel({ width: 250 });
  const unbroken = String(7n ** 120n);
  const markup = `<img src="${url}/a"> ![b](${url}/b) [c](command:d) <script>e()</script>`;
  engine.reply = `${markup}\n\n\`\`\`\n${unbroken}\n\`\`\`\n\n| ${unbroken} | g |\n| - | - |\n| 1 | 2 |`;
  await ask(markup + 'x'.repeat(100));
  await shows('.markdown td').toEqual(['1', '2']);
  await shows('.markdown pre code').toEqual([`${unbroken}\n`]);
  await shows('.markdown p').toEqual([markup]);
  await shows('.run').toEqual([expect.stringMatching(/^icot · scripted · CPU · [\d.]+ s · seen at 512 × 512$/)]);
  expect([
    await page.locator('main :is(a, img, script)').count(),
    requests.filter((path) => path !== '/favicon.ico'),
  ]).toEqual([0, []]);
  const overflow = (element) => element.scrollWidth - element.clientWidth;
  expect(
    await Promise.all(['html', '#content', '#composer', '#stage'].map((part) => page.locator(part).evaluate(overflow))),
  ).toEqual([0, 0, 0, 0]);
});

test('streaming follows the end, but takes neither the scroll position nor the selection', async () => {
  const { page, type, engine, settings, shows } = await openPanel({ height: 600 });
  settings.method = 'direct';
  engine.reply = Array.from({ length: 390 }, (_, index) => `word${index}`).join(' ');
  const writeUpTo = async (word) => {
    engine.isHeld = ({ answer }) => answer.endsWith(word);
    await shows('.markdown').toEqual([expect.stringMatching(new RegExp(`${word}$`))]);
  };
  const content = page.locator('#content');
  await Promise.all([writeUpTo('word250'), type('Go on.')]);
  expect(
    await content.evaluate(
      (main) => main.scrollTop > 100 && main.scrollHeight - main.scrollTop - main.clientHeight < 2,
    ),
  ).toBe(true);
  await content.evaluate((main) => {
    const text = main.querySelector('.markdown p').firstChild;
    getSelection().setBaseAndExtent(text, 6, text, 11);
    main.scrollTop = 30;
  });
  await writeUpTo('word300');
  engine.isHeld = () => false;
  await shows('.run').toHaveLength(1);
  expect(await content.evaluate((main) => [main.scrollTop, String(getSelection())])).toEqual([30, 'word1']);
});

test('history is searched, reopened, continued and deleted', async () => {
  const { page, ask, host, press, shows, engine } = await openPanel();
  engine.reply = 'Billing is down.';
  await ask('Which service?');
  await host.start([fileAt(NUMBER)]);
  engine.reply = 'Four.';
  await ask('Which number?');
  await host.start([]);
  await press('Earlier Conversations');
  await shows('.entry .title').toEqual(['Which number?', 'Which service?']);
  await press('Delete: Which number?');
  await shows('.entry .title').toEqual(['Which service?']);
  await page.locator('#query input').fill('four');
  await shows('#entries').toEqual(['No conversation matches.']);
  await page.locator('#query input').fill('BILLING sample');
  await page.locator('.entry').click();
  await ask('Since when?');
  await shows('.question').toEqual(['Which service?', 'Since when?']);
  expect(await page.locator('#pictures image').getAttribute('href')).toMatch(/^data:image/);
});
