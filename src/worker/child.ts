import { type ChildProcess, fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { describeMissingLibrary, InputError } from '../errors';
import { Queue } from '../queue';
import type { CallName, Calls, FromWorker, ToWorker } from './protocol';

/** onnxruntime cannot be interrupted within a run, so a child that takes longer than this to stop is killed. */
const STOP_GRACE_MS = 600;
/** Nobody is waiting for this one to stop, and it is not worth a loaded model. */
const READ_AHEAD_GRACE_MS = 30_000;

/** One inference process. It serves one call at a time, in order. */
export class Child {
  private readonly process: ChildProcess;
  private readonly queue = new Queue();
  private lastWords = '';
  private death: Error | undefined;

  constructor(script: string) {
    this.process = fork(script, {
      // Huge pages, where glibc has them, take a tenth off a tile's time.
      env: {
        GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
        ...process.env,
        ELECTRON_RUN_AS_NODE: '1',
        ORT_DISABLE_TELEMETRY: '1',
        HF_TOKEN: undefined,
      },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.yieldToEditor();
    this.process.stderr?.on(
      'data',
      (data: Buffer) => (this.lastWords = (this.lastWords + data.toString()).slice(-4000)),
    );
    this.process.on('error', (error) => (this.death ??= error));
    this.process.on('close', (code, signal) => (this.death ??= this.describeDeath(signal ?? `code ${code}`)));
  }

  get isAlive(): boolean {
    return !this.death && !this.process.killed;
  }

  /** Once `stop` is aborted, the call settles within the grace period, and rejects with its reason. */
  call<Name extends CallName>(
    name: Name,
    input: Calls[Name]['input'],
    stop?: AbortSignal,
    onUpdate?: (update: Calls[Name]['update']) => void,
  ): Promise<Calls[Name]['result']> {
    return this.queue.run(() => this.exchange(name, input, stop, onUpdate), stop).finally(() => stop?.throwIfAborted());
  }

  end(): void {
    this.process.kill('SIGKILL');
  }

  private exchange<Name extends CallName>(
    name: Name,
    input: Calls[Name]['input'],
    stop?: AbortSignal,
    onUpdate?: (update: Calls[Name]['update']) => void,
  ): Promise<Calls[Name]['result']> {
    stop?.throwIfAborted();
    if (this.death) throw this.death;
    const send = (message: ToWorker<Name>) => this.process.send(message, () => undefined);
    const { promise, resolve, reject } = withResolvers<Calls[Name]['result']>();
    let killer: NodeJS.Timeout | undefined;
    const onStop = () => {
      send({ type: 'stop' });
      killer = setTimeout(
        () => {
          this.end();
          reject(stop?.reason);
        },
        name === 'readAhead' ? READ_AHEAD_GRACE_MS : STOP_GRACE_MS,
      );
    };
    const onMessage = (message: FromWorker<Name>) => {
      if (message.type === 'result') resolve(message.result);
      else if (message.type === 'failure') reject(new (message.isInputError ? InputError : Error)(message.message));
      else if (!stop?.aborted) onUpdate?.(message.update);
    };
    const onDeath = () => reject(this.death);
    this.process.on('message', onMessage).on('close', onDeath).on('error', onDeath);
    stop?.addEventListener('abort', onStop);
    send({ type: 'call', name, input });
    return promise.finally(() => {
      clearTimeout(killer);
      stop?.removeEventListener('abort', onStop);
      this.process.off('message', onMessage).off('close', onDeath).off('error', onDeath);
    });
  }

  private yieldToEditor(): void {
    try {
      if (this.process.pid) setPriority(this.process.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // It is lower already.
    }
  }

  private describeDeath(how: string): Error {
    if (/(load the|find module) ['"]sharp['"]/.test(this.lastWords)) return new Error(describeMissingLibrary('sharp'));
    const cause = /^\w*Error: .*/m.exec(this.lastWords)?.[0] ?? 'The machine may be out of memory.';
    return new Error(`The model's process ended unexpectedly (${how}). ${cause} Try again.`);
  }
}

/** Node 20 has no `Promise.withResolvers`. */
function withResolvers<T>() {
  let resolve!: (value: T) => void;
  let reject!: (reason: unknown) => void;
  const promise = new Promise<T>((...settlers) => ([resolve, reject] = settlers));
  return { promise, resolve, reject };
}
