import { attentionOf, bestOf, type Cache, type CacheShape, type DecoderOutput, type Rotations } from './cache';
import { dataOf, floats, int64s, type Session, type Tensors } from './runtime';

/** Attention scores the unused capacity too, so there is little of it. */
const HEADROOM = 1.06;
/** Values in a line of the CPU's cache. */
const LINE = 16;
const MASKED = -1e30;

/** Keys are [kvHeads, headSize, capacity] and values [kvHeads, capacity, headSize], as their products want them. */
interface Buffers {
  capacity: number;
  /** How far some sequence has written. Any other that wants to write before there needs its own copy. */
  written: number;
  keys: Float32Array[];
  values: Float32Array[];
  /** The same memory, by input name. */
  tensors: Tensors;
}

/** A cache in JavaScript's memory, which onnxruntime reads in place. Forks share it until their tokens differ. */
export class HostCache implements Cache {
  constructor(
    private readonly shape: CacheShape,
    private buffers = allocate(shape, LINE),
    private length = 0,
  ) {}

  async run(decoder: Session, inputs: Tensors, count: number, watched: number): Promise<DecoderOutput> {
    const outputs = await decoder.run({ ...this.buffers.tensors, ...inputs, ...this.maskFor(count) });
    // The scores of the unused capacity lie between those of the cached and of the new tokens.
    const attention = attentionOf(outputs).copyWithin(this.length, this.buffers.capacity);
    const { kvHeads, headSize } = this.shape;
    const [rows, size] = [dataOf(outputs.new_rows), count * kvHeads * headSize];
    const part = (index: number) => rows.subarray(index * size, (index + 1) * size);
    this.write(count, headSize ** -0.5, (layer) => [part(2 * layer), part(2 * layer + 1)]);
    const logits = dataOf(outputs.logits);
    return { best: bestOf(outputs), attention: attention.subarray(0, watched), logits: () => Promise.resolve(logits) };
  }

  repeat(places: number[], rotations: Rotations): void {
    const { kvHeads, headSize } = this.shape;
    const { capacity, keys, values } = this.buffers;
    const [cos, sin, pairs] = [dataOf(rotations.cos), dataOf(rotations.sin), headSize / 2];
    this.write(places.length, 1, (layer) => {
      const [newKeys, newValues] = [0, 1].map(() => new Float32Array(places.length * kvHeads * headSize));
      for (let row = 0; row < places.length * kvHeads; row++) {
        const [token, head] = [Math.floor(row / kvHeads), row % kvHeads];
        const start = (head * capacity + places[token]) * headSize;
        newValues.set(values[layer].subarray(start, start + headSize), row * headSize);
        for (let pair = 0; pair < pairs; pair++) {
          const [x, y] = [pair, pair + pairs].map(
            (channel) => keys[layer][(head * headSize + channel) * capacity + places[token]],
          );
          const angle = token * pairs + pair;
          newKeys[row * headSize + pair] = x * cos[angle] - y * sin[angle];
          newKeys[row * headSize + pair + pairs] = y * cos[angle] + x * sin[angle];
        }
      }
      return [newKeys, newValues];
    });
  }

  fork(): Cache {
    return new HostCache(this.shape, this.buffers, this.length);
  }

  [Symbol.dispose](): void {
    // The garbage collector frees the buffers with their last fork.
  }

  private maskFor(count: number): Tensors {
    const { capacity } = this.buffers;
    const width = capacity + count;
    const mask = new Float32Array(count * width);
    for (let token = 0; token < count; token++) {
      mask.fill(MASKED, token * width + this.length, token * width + capacity);
      mask.fill(MASKED, token * width + capacity + token + 1, (token + 1) * width);
    }
    return { mask: floats(mask, [count, width]), key_counts: int64s([capacity, count]) };
  }

  /** `rowsOf` gives a layer's keys and values, each [count, kvHeads, headSize]. */
  private write(count: number, keyScale: number, rowsOf: (layer: number) => Float32Array[]): void {
    const { kvHeads, headSize, layers } = this.shape;
    const end = this.length + count;
    if (end > this.buffers.capacity || this.buffers.written > this.length) this.moveTo(capacityFor(end));
    const { capacity, keys, values } = this.buffers;
    const width = kvHeads * headSize;
    for (let layer = 0; layer < layers; layer++) {
      const [newKeys, newValues] = rowsOf(layer);
      for (let channel = 0; channel < width; channel++) {
        const start = channel * capacity + this.length;
        for (let token = 0; token < count; token++)
          keys[layer][start + token] = keyScale * newKeys[token * width + channel];
      }
      for (let row = 0; row < count * kvHeads; row++) {
        const place = (row % kvHeads) * capacity + this.length + Math.floor(row / kvHeads);
        values[layer].set(newValues.subarray(row * headSize, (row + 1) * headSize), place * headSize);
      }
    }
    this.buffers.written = this.length = end;
  }

  private moveTo(capacity: number): void {
    const { kvHeads, headSize, layers } = this.shape;
    const [from, to] = [this.buffers, allocate(this.shape, capacity)];
    const copyRuns = (source: Float32Array, target: Float32Array, runs: number, perToken: number) => {
      for (let run = 0; run < runs; run++) {
        const start = run * from.capacity * perToken;
        target.set(source.subarray(start, start + this.length * perToken), run * capacity * perToken);
      }
    };
    for (let layer = 0; layer < layers; layer++) {
      copyRuns(from.keys[layer], to.keys[layer], kvHeads * headSize, 1);
      copyRuns(from.values[layer], to.values[layer], kvHeads, headSize);
    }
    this.buffers = to;
  }
}

/** An odd number of cache lines, or a head's channels would all compete for the same few places in the CPU's cache. */
const capacityFor = (length: number): number => LINE * (Math.ceil((length * HEADROOM + LINE) / LINE) | 1);

function allocate({ layers, kvHeads, headSize }: CacheShape, capacity: number): Buffers {
  const perLayer = () => Array.from({ length: layers }, () => new Float32Array(kvHeads * headSize * capacity));
  const [keys, values] = [perLayer(), perLayer()];
  const tensors: Tensors = {};
  for (let layer = 0; layer < layers; layer++) {
    tensors[`past_keys.${layer}`] = floats(keys[layer], [kvHeads, 1, headSize, capacity]);
    tensors[`past_values.${layer}`] = floats(values[layer], [kvHeads, 1, capacity, headSize]);
  }
  return { capacity, written: 0, keys, values, tensors };
}
