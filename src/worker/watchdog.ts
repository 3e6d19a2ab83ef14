import { Worker } from 'node:worker_threads';

/**
 * Ends this process when its parent is gone. That takes a thread, since a conversion or a run holds the main one for
 * minutes. Windows keeps the parent's id, and ends a child with its parent by itself.
 */
export function dieWithParent(): void {
  const watch = `setInterval(() => process.ppid !== ${process.ppid} && process.kill(process.pid, 'SIGKILL'), 250)`;
  new Worker(watch, { eval: true }).unref();
}
