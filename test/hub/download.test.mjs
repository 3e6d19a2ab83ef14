import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { download, isDownloaded } from '../../src/hub/download';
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
    download(release, folder, onProgress, stop);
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
  [200, /not the published one/],
  [401, /HF_TOKEN/],
  [404, /not there/],
  [503, /Try again later/],
])('a page with status %i is never taken for the file', async (status, message) => {
  const { folder, pull } = await hub((_request, response) => response.writeHead(status).end('<html>Sign in</html>'));
  await expect(pull()).rejects.toThrow(message);
  expect(isDownloaded(release, folder)).toBe(false);
});
