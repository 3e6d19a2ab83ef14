// The sizes of published models, and tiny ones of each family for the tests.
const qwen2Tower = { depth: 32, width: 1280, heads: 16 };
const qwen3Tower = { depth: 24, width: 1024, heads: 16, positions: 2304, deep: [5, 11, 17] };
const tinyText = { width: 64, layers: 4, heads: 4, kvHeads: 2, mlp: 128, vocabulary: 512 };

export const SHAPES = {
  'SmolVLM-500M': {
    family: 'idefics3',
    text: { width: 960, layers: 32, heads: 15, kvHeads: 5, mlp: 2560, vocabulary: 49280 },
    tower: { depth: 12, width: 768, heads: 12, side: 512, merge: 4 },
  },
  'Qwen3-VL-2B': {
    family: 'qwen3_vl',
    text: {
      width: 2048,
      layers: 28,
      heads: 16,
      kvHeads: 8,
      headSize: 128,
      mlp: 6144,
      vocabulary: 151936,
      isTied: true,
    },
    tower: qwen3Tower,
    sections: [24, 20, 20],
  },
  'Qwen2-VL-7B': {
    family: 'qwen2_vl',
    text: { width: 3584, layers: 28, heads: 28, kvHeads: 4, mlp: 18944, vocabulary: 152064 },
    tower: qwen2Tower,
    sections: [16, 24, 24],
    shards: 5,
  },
  'tiny-idefics3': {
    family: 'idefics3',
    text: tinyText,
    tower: { depth: 2, width: 32, heads: 2, side: 128, merge: 2 },
  },
  'tiny-qwen2-vl': {
    family: 'qwen2_vl',
    text: tinyText,
    tower: { depth: 2, width: 40, heads: 2 },
    sections: [2, 3, 3],
    shards: 2,
  },
  'tiny-qwen3-vl': {
    family: 'qwen3_vl',
    text: { ...tinyText, headSize: 32, isTied: true },
    tower: { depth: 4, width: 48, heads: 2, positions: 36, deep: [0, 1, 2] },
    sections: [6, 5, 5],
  },
  'tiny-chameleon': {
    family: 'chameleon',
    text: { ...tinyText, kvHeads: 4 },
    tower: { side: 96, width: 32, multipliers: [1, 1, 2, 2], codes: 128, latent: 16 },
    shards: 3,
  },
};
