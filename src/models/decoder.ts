import { InputError } from '../errors';
import { type Cache, cacheNames, type Rotations } from '../onnx/cache';
import { DeviceCache } from '../onnx/device-cache';
import { HostCache } from '../onnx/host-cache';
import { type Device, floats, int64s, openSession, type Session } from '../onnx/runtime';
import type { DecoderConfig } from './decoder-graph';
import type { Cell, Prediction, Sequence, Token } from './seam';

/** A run cannot be interrupted, so a long prompt goes in by pieces. */
const PREFILL_CHUNK = 128;

/** A loaded decoder graph, with the host's share of the work: looking up embeddings and computing rotations. */
export class Decoder {
  private constructor(
    private readonly session: Session,
    private readonly device: Device,
    readonly config: DecoderConfig,
    private readonly embed: (id: number) => Float32Array,
  ) {}

  static async open(graph: string, device: Device, config: DecoderConfig, embed: Decoder['embed']): Promise<Decoder> {
    return new Decoder(await openSession(graph, device, cacheNames(config)), device, config, embed);
  }

  start(stop: AbortSignal): Sequence {
    const cache = this.device === 'gpu' ? new DeviceCache(this.config) : new HostCache(this.config);
    return new DecoderSequence(this, cache, [], stop);
  }

  run(cache: Cache, tokens: Token[], firstPosition: number): Promise<Prediction> {
    const { hiddenSize } = this.config;
    const embeddings = new Float32Array(tokens.length * hiddenSize);
    tokens.forEach((token, index) => {
      embeddings.set(typeof token === 'number' ? this.embed(token) : token.embedding, index * hiddenSize);
    });
    const inputs = {
      embeddings: floats(embeddings, [1, tokens.length, hiddenSize]),
      ...this.rotations(tokens.map((_, index) => firstPosition + index)),
    };
    return cache.run(this.session, inputs, tokens.length);
  }

  rotations(positions: number[]): Rotations {
    const { headSize, ropeTheta } = this.config;
    const pairs = headSize / 2;
    const angles = Float32Array.from(
      { length: positions.length * pairs },
      (_, index) => positions[Math.floor(index / pairs)] * ropeTheta ** (-(index % pairs) / pairs),
    );
    const shape = [positions.length, pairs];
    return {
      cos: floats(angles.map(Math.cos), shape),
      sin: floats(angles.map(Math.sin), shape),
      first_rotation: int64s([0]),
    };
  }
}

class DecoderSequence implements Sequence {
  constructor(
    private readonly decoder: Decoder,
    private readonly cache: Cache,
    readonly tokens: Token[],
    private readonly stop: AbortSignal,
  ) {}

  async append(tokens: Token[]): Promise<Prediction> {
    const [total, limit] = [this.tokens.length + tokens.length, this.decoder.config.contextLength];
    if (total > limit) {
      throw new InputError(
        `The question and images take ${total} tokens, and the model holds ${limit}. Shorten the question or use fewer images.`,
      );
    }
    this.stop.throwIfAborted();
    const copy = cachedOf(tokens[0]);
    const end = tokens.findIndex((token, index) => index === PREFILL_CHUNK || !cachedOf(token) !== !copy);
    const chunk = end < 0 ? tokens : tokens.slice(0, end);
    const prediction = await (copy ? this.repeat(chunk) : this.decoder.run(this.cache, chunk, this.tokens.length));
    this.tokens.push(...chunk);
    if (chunk.length < tokens.length) return this.append(tokens.slice(chunk.length));
    if (!prediction) throw new Error('A sequence cannot end in cached cells.');
    return prediction;
  }

  fork(stop = this.stop): Sequence {
    return new DecoderSequence(this.decoder, this.cache.fork(), [...this.tokens], stop);
  }

  [Symbol.dispose](): void {
    this.cache[Symbol.dispose]();
  }

  private async repeat(tokens: Token[]): Promise<undefined> {
    const copies = tokens.flatMap((token) => cachedOf(token) ?? []);
    const places = copies.map(({ source }) => this.tokens.indexOf(source));
    const distances = copies.map(({ shift }, index) => (shift ? this.tokens.length + index - places[index] : 0));
    await this.cache.repeat(places, this.decoder.rotations(distances));
  }
}

const cachedOf = (token: Token): Cell['cached'] => (typeof token === 'number' ? undefined : token.cached);
