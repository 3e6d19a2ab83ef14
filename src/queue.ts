/** Runs work one piece at a time, in order. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  /** Stopped while it waits, the work is skipped and the promise rejects at once. */
  run<T>(work: () => Promise<T>, stop?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(stop?.reason as Error);
      if (stop?.aborted) return giveUp();
      stop?.addEventListener('abort', giveUp, { once: true });
      this.last = this.last
        .then(async () => {
          stop?.removeEventListener('abort', giveUp);
          if (!stop?.aborted) resolve(await work());
        })
        .catch(reject);
    });
  }
}
