import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** Serves on the loopback address until the test ends. */
export async function serve(handler) {
  const { server, url } = await listen(handler);
  onTestFinished(() => void server.close().closeAllConnections());
  return url;
}

/** A server that hangs up on everyone, as good as no network. */
export const serveNothing = () => serve((request) => request.socket.destroy());
