import { codeOf, InputError, messageOf } from '../errors';

const MAX_REDIRECTS = 10;

/** The hub answered, but not with what was asked for. */
export class Refusal extends Error {
  readonly status: number;
  /** The hub's own name for the cause, such as `GatedRepo`. */
  readonly hubCode: string | null;
  readonly retryAfterMs: number | undefined;

  constructor({ status, headers }: Response) {
    super(`HTTP ${status}`);
    [this.status, this.hubCode] = [status, headers.get('x-error-code')];
    const after = headers.get('retry-after') ?? '';
    const wait = /^\d+$/.test(after) ? 1000 * Number(after) : Date.parse(after) - Date.now();
    this.retryAfterMs = Number.isNaN(wait) ? undefined : Math.max(0, wait);
  }

  get isPassing(): boolean {
    return this.status === 408 || this.status === 429 || this.status >= 500;
  }

  get isWebPage(): boolean {
    return this.status < 300;
  }
}

/** Hugging Face, or the mirror that `HF_ENDPOINT` names. */
export class Hub {
  readonly endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  private readonly token: string | undefined;

  constructor(token?: string) {
    this.token = (token || process.env.HF_TOKEN)?.trim();
    // fetch would quote a bad header in its error, and that goes to the log.
    if (this.token && !/^[!-~]+$/.test(this.token))
      throw new InputError('The Hugging Face token is not one word. Copy it again.');
    if (!/^https?:\/\/[^@]+$/i.test(this.endpoint) || !URL.canParse(this.endpoint)) {
      throw new InputError('HF_ENDPOINT must be an address without a password, such as https://mirror.example.');
    }
  }

  get(path: string, signal: AbortSignal, headers: Record<string, string> = {}): Promise<Response> {
    return this.request(path, { signal, headers });
  }

  /** A file's size and hash. For a large file, the hub states them in the redirect to where it is stored. */
  async describe(path: string, signal: AbortSignal): Promise<{ bytes: number; hash: string }> {
    const { headers } = await this.request(path, {
      method: 'HEAD',
      signal,
      headers: { 'accept-encoding': 'identity' },
    });
    const hash = (headers.get('x-linked-etag') ?? headers.get('etag') ?? '').replace(/^W\/|"/g, '');
    return { bytes: Number(headers.get('x-linked-size') ?? headers.get('content-length')), hash };
  }

  /** Says what went wrong with a model's download, and what to do. */
  explain(error: unknown, id: string): Error {
    const Kind = error instanceof Refusal && error.hubCode === 'RepoNotFound' ? InputError : Error;
    return new Kind(`Cannot download ${id} from ${this.endpoint}: ${this.causeOf(error, id)}`, { cause: error });
  }

  /** Redirects are followed here, so that the token goes to the hub's own origin whatever `fetch` the editor supplies. */
  private async request(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
    let url = new URL(`${this.endpoint}/${path}`);
    const { origin } = url;
    for (let redirects = 0; ; redirects++) {
      const credentials = this.token && url.origin === origin ? { authorization: `Bearer ${this.token}` } : undefined;
      const response = await fetch(url, { ...init, headers: { ...init.headers, ...credentials }, redirect: 'manual' });
      const { ok, headers } = response;
      if (init.method === 'HEAD' && response.status < 400 && headers.has('x-linked-size')) return response;
      if (ok && !headers.get('content-type')?.includes('text/html')) return response;
      await response.body?.cancel();
      const location = headers.get('location');
      if (!location || redirects === MAX_REDIRECTS) throw new Refusal(response);
      url = new URL(location, url);
    }
  }

  private causeOf(error: unknown, id: string): string {
    if (codeOf(error) === 'ENOSPC')
      return 'the disk is full. Free some room, or move the store with ICOT_HOME. What has arrived is kept.';
    if (!(error instanceof Refusal)) {
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      if (error instanceof Error && 'path' in error)
        return `the store cannot be written (${codeOf(error)}). Move it with ICOT_HOME.`;
      return `the connection failed (${codeOf(cause) ?? messageOf(cause)}). Connect to the network and try again, or choose a folder that holds the model.`;
    }
    const giveToken = 'set HF_TOKEN, or run "ICoT: Set Hugging Face Token" in VS Code';
    if (error.isWebPage)
      return 'a web page came instead of the file. Sign in to your network or proxy, or check HF_ENDPOINT.';
    if (error.hubCode === 'GatedRepo')
      return `it is gated. Read and accept its licence at ${this.endpoint}/${id}, then ${giveToken}.`;
    if (error.hubCode === 'RevisionNotFound')
      return `that revision is not there. For the newest, choose the model ${id}@main.`;
    if (error.hubCode === 'RepoNotFound')
      return `there is no such model, and no such folder. If it is private, ${giveToken}.`;
    if (error.status === 401 && this.token)
      return `the token was not accepted (${error.message}). Make a new one, and ${giveToken}.`;
    if (error.status === 401)
      return `it is private or does not exist (${error.message}). Check the id, or ${giveToken}.`;
    if (error.status === 403)
      return `access is forbidden (${error.message}). Check that your token may read it, and that your proxy or mirror allows it.`;
    if (error.status === 404) return `it is not there (${error.message}). Check the id and HF_ENDPOINT.`;
    const minutes = error.retryAfterMs && Math.ceil(error.retryAfterMs / 60_000);
    return `the server answered ${error.message}. Try again ${minutes ? `in ${minutes} min` : 'later'}.`;
  }
}
