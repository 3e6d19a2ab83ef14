import type { CacheShape } from './cache';
import type { Graph, Value } from './graph';

/** One layer's new tokens, each [1, tokens, heads × headSize], with positions already applied. */
export interface Projections {
  query: Value;
  key: Value;
  value: Value;
}

export interface Attention {
  /** Gives [1, tokens, heads × headSize]. */
  attend(layer: number, tokens: Projections): Value;
  /** The last token's attention, averaged over the heads of all the layers so far. */
  meanOfLastRows(): Value;
}

/** Adds a cache's inputs and outputs to a graph. */
export type CachedAttention = (graph: Graph, shape: CacheShape) => Attention;

/** Adds the inputs that `Rotations` feeds, and gives the function that applies them to queries or keys. */
export function rotaryInputs(graph: Graph, { headSize }: { headSize: number }): (x: Value) => Value {
  const rotations = ['cos', 'sin'].map((name) => graph.input(name, 'float32', ['tokens', headSize / 2]));
  const first = graph.input('first_rotation', 'int64', [1]);
  return (x) => x.op('com.microsoft.RotaryEmbedding', [first, ...rotations]);
}

const FUSED_MATMUL = 'com.microsoft.FusedMatMul';

/**
 * For the CPU. GroupQueryAttention would copy the whole cache at each token, since Node's binding cannot give it one
 * buffer as both input and output. Scoring cached and new keys apart reads the cache where it lies.
 */
export const attentionOverHostCache: CachedAttention = (graph, { layers, heads, kvHeads, headSize }) => {
  const mask = graph.input('mask', 'float32', ['tokens', 'keys']);
  const keyCounts = graph.input('key_counts', 'int64', [2]);
  const alpha = { float: headSize ** -0.5 };
  const lastRows: Value[] = [];
  const newRows: Value[] = [];

  return {
    attend(layer, { query, key, value }) {
      const pastKeys = graph.input(`past_keys.${layer}`, 'float32', [kvHeads, 1, headSize, 'capacity']);
      const pastValues = graph.input(`past_values.${layer}`, 'float32', [kvHeads, 1, 'capacity', headSize]);
      const [keys, values] = [key, value].map((rows) => rows.reshape(-1, kvHeads, 1, headSize));
      newRows.push(keys, values);
      if (layer === layers - 1) graph.output('new_rows', joined(graph, newRows));

      // A product of one row with no factor reads its matrix in place, where any other would copy it first. So each
      // head has a product of its own, and the cache holds its keys scaled.
      const queries = query.reshape(-1, kvHeads, heads / kvHeads, headSize);
      const pastScores = queries.op(FUSED_MATMUL, [pastKeys], { transBatchA: 1 });
      const newScores = queries.op(FUSED_MATMUL, [keys], { alpha, transBatchA: 1, transB: 1, transBatchB: 1 });
      const weights = pastScores.op('Concat', [newScores], { axis: -1 }).add(mask).op('Softmax');
      lastRows.push(weights.lastAlong(2));
      const [pastWeights, newWeights] = graph.node('Split', [weights, keyCounts], { axis: -1 }, 2);
      return pastWeights
        .op('MatMul', [pastValues])
        .add(newWeights.op(FUSED_MATMUL, [values], { transBatchB: 1 }))
        .transpose(2, 0, 1, 3)
        .reshape(1, -1, heads * headSize);
    },
    meanOfLastRows: () => joined(graph, lastRows).op('ReduceMean', [graph.integers([0, 1, 2])], { keepdims: 0 }),
  };
};

/**
 * For the GPU, where the cache stays on the device. The fused operator gives no weights there, so the last row is scored
 * again. Each operator is a dispatch, so the scores of all layers are scaled and normalised together.
 */
export const attentionOverDeviceCache: CachedAttention = (graph, { heads, kvHeads, headSize }) => {
  const lengths = [graph.input('last_position', 'int32', [1]), graph.input('total_length', 'int32', [])];
  const watched = graph.input('watched', 'int64', [1]);
  /** Each is [1, kvHeads, keys, heads / kvHeads]. */
  const scores: Value[] = [];

  return {
    attend(layer, { query, key, value }) {
      const past = ['keys', 'values'].map((name) =>
        graph.input(`past_${name}.${layer}`, 'float32', [1, kvHeads, 'past', headSize]),
      );
      const inputs = [query, key, value, ...past, ...lengths];
      const attributes = { num_heads: heads, kv_num_heads: kvHeads };
      const [output, keys, values] = graph.node('com.microsoft.GroupQueryAttention', inputs, attributes, 3);
      graph.output(`keys.${layer}`, keys);
      graph.output(`values.${layer}`, values);
      scores.push(keys.op('MatMul', [query.lastAlong(1).reshape(1, kvHeads, -1, headSize).transpose(0, 1, 3, 2)]));
      return output;
    },
    meanOfLastRows: () =>
      joined(graph, scores)
        .transpose(0, 1, 3, 2)
        .mul(graph.scalar(headSize ** -0.5))
        .op('Softmax')
        .op('ReduceMean', [graph.integers([0, 1, 2])], { keepdims: 0 })
        .op('Slice', [graph.integers([0]), watched]),
  };
};

const joined = (graph: Graph, values: Value[]): Value => graph.node('Concat', values, { axis: 0 })[0];
