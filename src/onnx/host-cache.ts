import { attentionOf, bestOf, type Cache, type CacheShape, type DecoderOutput, type Rotations } from './cache';
import { dataOf, floats, int64s, type Session, type Tensors } from './runtime';

/** Attention scores the unused capacity too, so it grows in small steps. */
const GROWTH = 64;
const MASKED = -1e30;

/** Keys are [kvHeads, headSize, capacity] and values [kvHeads, capacity, headSize], as their products want them. */
interface Buffers {
  capacity: number;
  /** How far some sequence has written. Any other that wants to write before there needs its own copy. */
  written: number;
  keys: Float32Array[];
  values: Float32Array[];
}

/** A cache in JavaScript's memory, which onnxruntime reads in place. Forks share it until their tokens differ. */
export class HostCache implements Cache {
  constructor(
    private readonly shape: CacheShape,
    private buffers = allocate(shape, GROWTH),
    private length = 0,
  ) {}

  async run(decoder: Session, inputs: Tensors, count: number, watched: number): Promise<DecoderOutput> {
    const outputs = await decoder.run({ ...inputs, ...this.inputs(count) });
    // The scores of the unused capacity lie between those of the cached and of the new tokens.
    const attention = attentionOf(outputs).copyWithin(this.length, this.buffers.capacity);
    this.write(count, (layer) => [dataOf(outputs[`keys.${layer}`]), dataOf(outputs[`values.${layer}`])]);
    const logits = dataOf(outputs.logits);
    return { best: bestOf(outputs), attention: attention.subarray(0, watched), logits: () => Promise.resolve(logits) };
  }

  repeat(places: number[], rotations: Rotations): void {
    const { kvHeads, headSize } = this.shape;
    const { capacity, keys, values } = this.buffers;
    const [cos, sin, pairs] = [dataOf(rotations.cos), dataOf(rotations.sin), headSize / 2];
    this.write(places.length, (layer) => {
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

  private inputs(count: number): Tensors {
    const { heads, kvHeads, headSize, layers } = this.shape;
    const { capacity, keys, values } = this.buffers;
    const [rows, width] = [(count * heads) / kvHeads, capacity + count];
    const mask = new Float32Array(rows * width);
    for (let row = 0; row < rows; row++) {
      const token = Math.floor((row * kvHeads) / heads);
      mask.fill(MASKED, row * width + this.length, row * width + capacity);
      mask.fill(MASKED, row * width + capacity + token + 1, (row + 1) * width);
    }
    const inputs: Tensors = { mask: floats(mask, [rows, width]), key_counts: int64s([capacity, count]) };
    for (let layer = 0; layer < layers; layer++) {
      inputs[`past_keys.${layer}`] = floats(keys[layer], [kvHeads, headSize, capacity]);
      inputs[`past_values.${layer}`] = floats(values[layer], [kvHeads, capacity, headSize]);
    }
    return inputs;
  }

  /** `rowsOf` gives a layer's keys and values, each [count, kvHeads, headSize]. */
  private write(count: number, rowsOf: (layer: number) => Float32Array[]): void {
    const { kvHeads, headSize, layers } = this.shape;
    const end = this.length + count;
    if (end > this.buffers.capacity || this.buffers.written > this.length)
      this.moveTo(Math.ceil(end / GROWTH) * GROWTH);
    const { capacity, keys, values } = this.buffers;
    const width = kvHeads * headSize;
    for (let layer = 0; layer < layers; layer++) {
      const [newKeys, newValues] = rowsOf(layer);
      for (let channel = 0; channel < width; channel++) {
        const start = channel * capacity + this.length;
        for (let token = 0; token < count; token++) keys[layer][start + token] = newKeys[token * width + channel];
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

function allocate({ layers, kvHeads, headSize }: CacheShape, capacity: number): Buffers {
  const perLayer = () => Array.from({ length: layers }, () => new Float32Array(kvHeads * headSize * capacity));
  return { capacity, written: 0, keys: perLayer(), values: perLayer() };
}
