import { type Cache, cacheNames, type CacheShape, type DecoderOutput } from './cache';
import { dataOf, floats, int32s, type Session, type Tensors } from './runtime';

interface Shared {
  /** By input name. */
  tensors: Tensors;
  users: number;
}

/** A cache in the GPU's memory. A run never changes its past, so forks share the tensors, and the last one frees them. */
export class DeviceCache implements Cache {
  constructor(
    private readonly shape: CacheShape,
    private past = emptyPast(shape),
    private length = 0,
  ) {}

  async run(decoder: Session, inputs: Tensors, count: number): Promise<DecoderOutput> {
    const total = this.length + count;
    const lengths = { last_position: int32s([total - 1]), total_length: int32s([total], []) };
    const outputs = await decoder.run({ ...inputs, ...lengths, ...this.past.tensors });
    this.advance(outputs, count);
    return { logits: dataOf(outputs.logits), attention: dataOf(outputs.attention) };
  }

  fork(): Cache {
    this.past.users++;
    return new DeviceCache(this.shape, this.past, this.length);
  }

  [Symbol.dispose](): void {
    if (--this.past.users === 0) for (const tensor of Object.values(this.past.tensors)) tensor.dispose();
  }

  private advance(outputs: Tensors, count: number): void {
    this[Symbol.dispose]();
    const tensors = Object.fromEntries(cacheNames(this.shape).map((name) => [`past_${name}`, outputs[name]]));
    this.past = { tensors, users: 1 };
    this.length += count;
  }
}

function emptyPast(shape: CacheShape): Shared {
  const empty = () => floats(new Float32Array(), [1, shape.kvHeads, 0, shape.headSize]);
  return { tensors: Object.fromEntries(cacheNames(shape).map((name) => [`past_${name}`, empty()])), users: 1 };
}
