import { InputError } from '../errors';
import { type Cache, type Rotations, rotationsBy } from '../onnx/cache';
import { DeviceCache } from '../onnx/device-cache';
import { HostCache } from '../onnx/host-cache';
import { type Device, floats, type Session, type Tensors } from '../onnx/runtime';
import type { DecoderConfig } from './decoder-graph';
import type { Cell, Prediction, Sequence, Token } from './seam';

/** For text the three are equal. */
type Position = [order: number, row: number, column: number];

/** A loaded decoder graph, with the host's share of the work: looking up embeddings and computing rotations. */
export class Decoder {
  private readonly frequencies: Float32Array;

  constructor(
    private readonly session: Session,
    private readonly device: Device,
    readonly config: DecoderConfig,
    private readonly embed: (id: number) => Float32Array,
    /** The most tokens in one run. */
    readonly chunkSize: number,
  ) {
    const pairs = config.headSize / 2;
    this.frequencies = Float32Array.from({ length: pairs }, (_, pair) => config.ropeTheta ** (-pair / pairs));
  }

  start(stop: AbortSignal): Sequence {
    const cache = this.device === 'gpu' ? new DeviceCache(this.config) : new HostCache(this.config);
    return new DecoderSequence(this, cache, stop);
  }

  /** Attention is read for the first `watched` places. */
  run(cache: Cache, tokens: Token[], positions: Position[], watched: number): Promise<Prediction> {
    const { hiddenSize, deepLayers = 0 } = this.config;
    const inputs: Tensors = this.rotations(positions);
    for (let depth = 0; depth <= deepLayers; depth++) {
      const features = new Float32Array(tokens.length * hiddenSize);
      tokens.forEach((token, index) => {
        if (typeof token !== 'number') features.set(token.features[depth], index * hiddenSize);
        else if (depth === 0) features.set(this.embed(token), index * hiddenSize);
      });
      inputs[`features.${depth}`] = floats(features, [1, tokens.length, hiddenSize]);
    }
    return cache.run(this.session, inputs, tokens.length, watched);
  }

  rotations(positions: Position[]): Rotations {
    const { frequencies } = this;
    const angles = new Float32Array(positions.length * frequencies.length);
    positions.forEach((position, token) => {
      frequencies.forEach((frequency, pair) => {
        angles[token * frequencies.length + pair] = position[this.config.ropeAxes?.[pair] ?? 0] * frequency;
      });
    });
    return rotationsBy(angles, positions.length);
  }
}

class DecoderSequence implements Sequence {
  constructor(
    private readonly decoder: Decoder,
    private readonly cache: Cache,
    private readonly stop: AbortSignal,
    readonly tokens: Token[] = [],
    private readonly positions: Position[] = [],
    private nextPosition = 0,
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
    // Even pieces, since a short last one would cost a whole pass over the weights.
    const size = Math.ceil(tokens.length / Math.ceil(tokens.length / this.decoder.chunkSize));
    const end = tokens.findIndex((token, index) => index === size || !cachedOf(token) !== !copy);
    const chunk = end < 0 ? tokens : tokens.slice(0, end);
    const positions = chunk.map((token) => this.place(token));
    const watched = this.tokens.findLastIndex((token) => typeof token !== 'number') + 1;
    const prediction = await (copy
      ? this.repeat(chunk, positions)
      : this.decoder.run(this.cache, chunk, positions, watched));
    if (chunk.length < tokens.length) return this.append(tokens.slice(chunk.length));
    if (!prediction) throw new Error('A sequence cannot end in cached cells.');
    return prediction;
  }

  fork(stop = this.stop): Sequence {
    const { decoder, cache, tokens, positions, nextPosition } = this;
    return new DecoderSequence(decoder, cache.fork(), stop, [...tokens], [...positions], nextPosition);
  }

  [Symbol.dispose](): void {
    this.cache[Symbol.dispose]();
  }

  private place(token: Token): Position {
    const { row = 0, column = 0, advance = 1 } = (typeof token === 'number' ? undefined : token.offset) ?? {};
    const position: Position = [this.nextPosition, this.nextPosition + row, this.nextPosition + column];
    this.nextPosition += advance;
    this.tokens.push(token);
    this.positions.push(position);
    return position;
  }

  private async repeat(tokens: Token[], positions: Position[]): Promise<undefined> {
    const copies = tokens.flatMap((token) => cachedOf(token) ?? []);
    const places = copies.map(({ source }) => this.tokens.indexOf(source));
    const distances = copies.map(
      ({ shift }, index) =>
        positions[index].map((to, axis) => (shift ? to - this.positions[places[index]][axis] : 0)) as Position,
    );
    await this.cache.repeat(places, this.decoder.rotations(distances));
  }
}

const cachedOf = (token: Token): Cell['cached'] => (typeof token === 'number' ? undefined : token.cached);
