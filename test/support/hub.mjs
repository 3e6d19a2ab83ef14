import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from './server.mjs';

export const COMMIT = 'c'.repeat(40);

/** Serves a folder as Hugging Face serves a model: small files itself, and weights from another origin. */
export async function serveModel(folder, { listing = {}, extraNames = [], onWeights = (send) => send() } = {}) {
  const requests = [];
  const storage = await serve((request, response) => {
    requests.push(`weights ${request.url}`);
    const start = Number(/\d+/.exec(request.headers.range)?.[0] ?? 0);
    const bytes = readFileSync(join(folder, request.url)).subarray(start);
    response.writeHead(start ? 206 : 200);
    onWeights(
      () => response.end(bytes),
      () => response.write(bytes.subarray(0, 1000)),
    );
  });
  const url = await serve((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    if (request.url.startsWith('/api/')) {
      const siblings = [...readdirSync(folder), ...extraNames].map((rfilename) => ({ rfilename }));
      return response.end(JSON.stringify({ sha: COMMIT, siblings, ...listing }));
    }
    const name = request.url.split('/').at(-1);
    const bytes = readFileSync(join(folder, name));
    if (name.endsWith('.safetensors')) {
      const etag = `"${createHash('sha256').update(bytes).digest('hex')}"`;
      return response
        .writeHead(302, { location: `${storage}/${name}`, 'x-linked-etag': etag, 'x-linked-size': bytes.length })
        .end();
    }
    const etag = `W/"${createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')}"`;
    response.writeHead(200, { etag, 'content-length': bytes.length }).end(bytes);
  });
  return { url, requests };
}
