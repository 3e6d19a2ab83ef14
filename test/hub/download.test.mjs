import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Hub } from '../../src/hub/client';
import { download } from '../../src/hub/download';
import { isDownloaded } from '../../src/hub/release';
import { scratchFolder } from '../support/cli.mjs';
import { serve } from '../support/server.mjs';

const CONTENT = Buffer.from(Array.from({ length: 5000 }, (_, i) => i).join());
const sha256 = createHash('sha256').update(CONTENT).digest('hex');
const release = { id: 'maker/model', revision: 'abc', files: [{ name: 'weights', bytes: CONTENT.length, sha256 }] };

afterEach(() => vi.unstubAllEnvs());

async function hub(handler) {
  const requests = [];
  const url = await serve((request, response) => handler(request, response, requests.push(request)));
  vi.stubEnv('HF_ENDPOINT', `${url}/`);
  const folder = join(scratchFolder(onTestFinished), 'model');
  const pull = (stop = new AbortController().signal, onProgress = () => undefined) =>
    download(release, folder, { hub: new Hub(), onProgress, stop, stallMs: 1500 });
  return { requests, folder, pull };
}

test("a file comes from its pinned revision, with progress, and the token does not follow the hub's redirect", async () => {
  vi.stubEnv('HF_TOKEN', 'secret');
  const storage = await serve((request, response) => response.end(request.headers.authorization ?? CONTENT));
  const { requests, folder, pull } = await hub((_request, response) =>
    response.writeHead(302, { location: storage }).end(),
  );
  const fractions = [];
  await pull(undefined, ({ fraction }) => fractions.push(fraction));
  expect([requests[0].url, requests[0].headers.authorization]).toEqual([
    '/maker/model/resolve/abc/weights',
    'Bearer secret',
  ]);
  expect([fractions[0], fractions.at(-1)]).toEqual([0, 1]);
  expect(readFileSync(join(folder, 'weights'))).toEqual(CONTENT);
});

test.each([206, 200])(
  'a cancelled download is finished later, from a server that answers a range with %i',
  async (status) => {
    const { requests, folder, pull } = await hub((_request, response, count) => {
      if (count === 1) response.write(CONTENT.subarray(0, 1000));
      else response.writeHead(status).end(CONTENT.subarray(status === 206 ? 1000 : 0));
    });
    const stopper = new AbortController();
    await expect(pull(stopper.signal, ({ fraction }) => fraction > 0 && stopper.abort())).rejects.toThrow(/abort/);
    expect([isDownloaded(release, folder), statSync(join(folder, 'weights.partial')).size]).toEqual([false, 1000]);
    await pull();
    expect(requests[1].headers.range).toBe('bytes=1000-');
    expect(readFileSync(join(folder, 'weights'))).toEqual(CONTENT);
  },
);

test('two downloads at once fetch the file once', async () => {
  const { requests, folder, pull } = await hub((_request, response) => response.end(CONTENT));
  await Promise.all([pull(), pull()]);
  expect([requests.length, isDownloaded(release, folder)]).toEqual([1, true]);
});

test.each([
  ['cut', (response) => response.destroy()],
  ['ended early', (response) => response.end()],
  ['stalled', () => undefined],
])('a transfer that is %s goes on by itself from where it was', async (name, spoil) => {
  const piece = name === 'stalled' ? 15_000 : 4000;
  const { requests, folder, pull } = await hub((request, response, count) => {
    const start = piece * (count - 1);
    response.writeHead(request.headers.range ? 206 : 200);
    if (start + piece >= CONTENT.length) return response.end(CONTENT.subarray(start));
    response.write(CONTENT.subarray(start, start + piece), () => setTimeout(spoil, 100, response));
  });
  await pull();
  expect(requests.slice(1).map(({ headers }) => headers.range)).toEqual(
    requests.slice(1).map((_, index) => `bytes=${piece * (index + 1)}-`),
  );
  expect(readFileSync(join(folder, 'weights'))).toEqual(CONTENT);
});

test.each([
  [429, () => '2'],
  [503, () => new Date(Date.now() + 3000).toUTCString()],
])('after a %i, no request comes sooner than Retry-After says', async (status, retryAfter) => {
  const times = [];
  const { pull } = await hub((_request, response, count) => {
    times.push(performance.now());
    if (count === 1) response.writeHead(status, { 'retry-after': retryAfter() }).end();
    else response.end(CONTENT);
  });
  await pull();
  expect([times.length, times[1] - times[0] > 1900]).toEqual([2, true]);
});

test('an unfinished file with a spoilt end is fetched afresh', async () => {
  const { folder, pull } = await hub((request, response) =>
    request.headers.range ? response.writeHead(206).end(CONTENT.subarray(1000)) : response.end(CONTENT),
  );
  mkdirSync(folder);
  writeFileSync(join(folder, 'weights.partial'), Buffer.alloc(1000));
  await pull();
  expect(readFileSync(join(folder, 'weights'))).toEqual(CONTENT);
});

test.each([
  [200, {}, /not the published one/],
  [200, { 'content-type': 'text/html' }, /a web page came instead/],
  [401, {}, /private or does not exist.*HF_TOKEN/],
  [403, {}, /forbidden/],
  [403, { 'x-error-code': 'GatedRepo' }, /accept its licence at .*maker\/model/],
  [404, {}, /not there/],
  [404, { 'x-error-code': 'RevisionNotFound' }, /maker\/model@main/],
  [429, { 'retry-after': '600' }, /Try again in 10 min/],
  [503, {}, /Try again later/],
])('a page with status %i and %j is never taken for the file', async (status, headers, message) => {
  const { folder, pull } = await hub((_request, response) =>
    response.writeHead(status, headers).end('<p>Sign in</p>'.repeat(3000)),
  );
  await expect(pull()).rejects.toThrow(message);
  expect(isDownloaded(release, folder)).toBe(false);
});

test.runIf(existsSync('/dev/full'))('a full disk is named', async () => {
  const { folder, pull } = await hub((_request, response) => response.end(CONTENT));
  mkdirSync(folder);
  symlinkSync('/dev/full', join(folder, 'weights.partial'));
  await expect(pull()).rejects.toThrow(/the disk is full.*ICOT_HOME/);
});

test('a token that cannot be sent is not quoted', () => {
  expect(() => new Hub('secret\nword')).toThrow(/^The Hugging Face token is not one word. Copy it again.$/);
});
