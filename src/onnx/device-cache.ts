import {
  attentionOf,
  bestOf,
  type Cache,
  cacheNames,
  type CacheShape,
  type DecoderOutput,
  type Rotations,
} from './cache';
import { rotaryInputs } from './cached-attention';
import { Graph } from './graph';
import { dataOf, floats, int32s, int64s, openSession, type Session, type Tensor, type Tensors } from './runtime';

interface Shared {
  /** By input name. */
  tensors: Tensors;
  /** Of the last token. Like the rest, they are freed with the last user. */
  logits?: Tensor;
  users: number;
}

/** A cache in the GPU's memory. A run never changes its past, so forks share the tensors, and the last one frees them. */
export class DeviceCache implements Cache {
  constructor(
    private readonly shape: CacheShape,
    private past = emptyPast(shape),
    private length = 0,
  ) {}

  async run(decoder: Session, inputs: Tensors, count: number, watched: number): Promise<DecoderOutput> {
    const total = this.length + count;
    const lengths = {
      last_position: int32s([total - 1]),
      total_length: int32s([total], []),
      // An output cannot be empty.
      watched: int64s([Math.max(watched, 1)]),
    };
    const outputs = await decoder.run({ ...inputs, ...lengths, ...this.past.tensors });
    this.advance(outputs, count);
    const { logits } = outputs;
    let fetched: Promise<Float32Array> | undefined;
    return {
      best: bestOf(outputs),
      attention: attentionOf(outputs).subarray(0, watched),
      logits: () => (fetched ??= fetchLogits(logits)),
    };
  }

  async repeat(places: number[], rotations: Rotations): Promise<void> {
    const session = repeaters.get(this.shape) ?? (await openRepeater(this.shape));
    repeaters.set(this.shape, session);
    this.advance(await session.run({ places: int32s(places), ...rotations, ...this.past.tensors }), places.length);
  }

  fork(): Cache {
    this.past.users++;
    return new DeviceCache(this.shape, this.past, this.length);
  }

  [Symbol.dispose](): void {
    if (--this.past.users > 0) return;
    for (const tensor of [...Object.values(this.past.tensors), this.past.logits]) tensor?.dispose();
  }

  private advance(outputs: Tensors, count: number): void {
    this[Symbol.dispose]();
    const tensors = Object.fromEntries(cacheNames(this.shape).map((name) => [`past_${name}`, outputs[name]]));
    this.past = { tensors, logits: outputs.logits, users: 1 };
    this.length += count;
  }
}

let fetcher: Promise<Session> | undefined;

/** Node's binding cannot read a tensor on the device, but it can read a graph's output. */
async function fetchLogits(logits: Tensor): Promise<Float32Array> {
  if (!fetcher) {
    const graph = new Graph();
    graph.output('copy', graph.input('logits', 'float32', [1, 1, 'vocabulary']).add(graph.scalar(0)));
    fetcher = openSession(graph.serialize(), 'gpu');
  }
  return dataOf((await (await fetcher).run({ logits })).copy);
}

const repeaters = new WeakMap<CacheShape, Session>();

/** The host cannot read the cache, so copying within it takes a graph. */
function openRepeater(shape: CacheShape): Promise<Session> {
  const graph = new Graph();
  const places = graph.input('places', 'int32', ['tokens']);
  const rotate = rotaryInputs(graph, shape);
  for (const name of cacheNames(shape)) {
    const past = graph.input(`past_${name}`, 'float32', [1, shape.kvHeads, 'past', shape.headSize]);
    const rows = past.op('Gather', [places], { axis: 2 });
    graph.output(name, past.op('Concat', [name.startsWith('keys') ? rotate(rows) : rows], { axis: 2 }));
  }
  return openSession(graph.serialize(), 'gpu', { keptOnDevice: cacheNames(shape) });
}

function emptyPast(shape: CacheShape): Shared {
  const empty = () => floats(new Float32Array(), [1, shape.kvHeads, 0, shape.headSize]);
  return { tensors: Object.fromEntries(cacheNames(shape).map((name) => [`past_${name}`, empty()])), users: 1 };
}
