// Each family's files and tensor names, as its publisher lays them out. Qwen3-VL's tensor names and all of Chameleon's
// layout are those of transformers, and are not confirmed against the published files.
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const weight = (name, ...shape) => [[`${name}.weight`, shape]];
const biased = (name, ...shape) => [...weight(name, ...shape), [`${name}.bias`, shape.slice(0, 1)]];

function decoder(module, text, { hasBias = false, headNorms = () => [] } = {}) {
  const { width, layers, heads, kvHeads, headSize = width / heads, mlp, vocabulary, isTied } = text;
  const layer = (at) => [
    ...Object.entries({ q: heads, k: kvHeads, v: kvHeads }).flatMap(([name, count]) =>
      (hasBias ? biased : weight)(`${at}.self_attn.${name}_proj`, count * headSize, width),
    ),
    ...['q', 'k'].flatMap((name) => headNorms(`${at}.self_attn.${name}_norm`, headSize)),
    ...weight(`${at}.self_attn.o_proj`, width, heads * headSize),
    ...['gate', 'up'].flatMap((name) => weight(`${at}.mlp.${name}_proj`, mlp, width)),
    ...weight(`${at}.mlp.down_proj`, width, mlp),
    ...['input', 'post_attention'].flatMap((name) => weight(`${at}.${name}_layernorm`, width)),
  ];
  return [
    ...weight(`${module}.embed_tokens`, vocabulary, width),
    ...times(layers, (index) => layer(`${module}.layers.${index}`)),
    ...weight(`${module}.norm`, width),
    ...(isTied ? [] : weight('lm_head', vocabulary, width)),
  ];
}

const textConfig = ({ width, layers, heads, kvHeads, headSize, mlp, vocabulary, isTied = false }) => ({
  hidden_size: width,
  num_hidden_layers: layers,
  num_attention_heads: heads,
  num_key_value_heads: kvHeads,
  head_dim: headSize,
  intermediate_size: mlp,
  vocab_size: vocabulary,
  tie_word_embeddings: isTied,
  rms_norm_eps: 1e-6,
  // Far below the published values, so that a wrong position shows in every channel.
  rope_theta: 100,
});

/** A chat template from what opens a turn, what closes it, and what stands for an image. */
const templateOf = (opening, closing, image, reply) =>
  `{% for turn in messages %}${opening}{% for part in turn.content %}{{ part.text if part.type == 'text' else '${image}' }}{% endfor %}{{ '${closing}' }}{% endfor %}{% if add_generation_prompt %}{{ '${reply}' }}{% endif %}`;

const QWEN_TOKENS = ['endoftext', 'im_start', 'im_end', 'vision_start', 'vision_end', 'image_pad', 'video_pad'].map(
  (name) => `<|${name}|>`,
);
const qwenChat = {
  specialTokens: QWEN_TOKENS,
  tokenizer: {
    tokenizer_class: 'Qwen2Tokenizer',
    eos_token: '<|im_end|>',
    pad_token: '<|endoftext|>',
    unk_token: null,
  },
  template: templateOf(
    "<|im_start|>{{ turn.role + '\\n' }}",
    '<|im_end|>\\n',
    '<|vision_start|><|image_pad|><|vision_end|>',
    '<|im_start|>assistant\\n',
  ),
};
const qwenIds = (idOf) => ({
  image_token_id: idOf('<|image_pad|>'),
  video_token_id: idOf('<|video_pad|>'),
  vision_start_token_id: idOf('<|vision_start|>'),
  vision_end_token_id: idOf('<|vision_end|>'),
});
const qwenPixels = { temporal_patch_size: 2, merge_size: 2, image_processor_type: 'Qwen2VLImageProcessor' };
const qwenBlocks = (module, { depth, width }, [first, second]) =>
  times(depth, (index) => {
    const at = `${module}.blocks.${index}`;
    return [
      ...['norm1', 'norm2'].flatMap((name) => biased(`${at}.${name}`, width)),
      ...biased(`${at}.attn.qkv`, 3 * width, width),
      ...biased(`${at}.attn.proj`, width, width),
      ...biased(`${at}.mlp.${first}`, 4 * width, width),
      ...biased(`${at}.mlp.${second}`, width, 4 * width),
    ];
  });

const qwen2 = ({ text, tower, sections }) => ({
  ...qwenChat,
  config: (idOf) => ({
    ...textConfig(text),
    ...qwenIds(idOf),
    torch_dtype: 'bfloat16',
    rope_scaling: { type: 'mrope', mrope_section: sections },
    vision_config: {
      depth: tower.depth,
      embed_dim: tower.width,
      mlp_ratio: 4,
      num_heads: tower.heads,
      in_chans: 3,
      hidden_size: text.width,
    },
  }),
  pixels: {
    ...qwenPixels,
    patch_size: 14,
    min_pixels: 3136,
    max_pixels: 12845056,
    image_mean: [0.48, 0.46, 0.41],
    image_std: [0.27, 0.26, 0.28],
  },
  tensors: [
    ...weight('visual.patch_embed.proj', tower.width, 3, 2, 14, 14),
    ...qwenBlocks('visual', tower, ['fc1', 'fc2']),
    ...biased('visual.merger.ln_q', tower.width),
    ...biased('visual.merger.mlp.0', 4 * tower.width, 4 * tower.width),
    ...biased('visual.merger.mlp.2', text.width, 4 * tower.width),
    ...decoder('model', text, { hasBias: true }),
  ],
});

function qwen3({ text, tower, sections }) {
  const { depth, width, heads, positions, deep } = tower;
  const merger = (at, normWidth) => [
    ...biased(`${at}.norm`, normWidth),
    ...biased(`${at}.linear_fc1`, 4 * width, 4 * width),
    ...biased(`${at}.linear_fc2`, text.width, 4 * width),
  ];
  return {
    ...qwenChat,
    config: (idOf) => ({
      ...qwenIds(idOf),
      tie_word_embeddings: text.isTied,
      text_config: {
        ...textConfig(text),
        rope_scaling: { mrope_interleaved: true, mrope_section: sections, rope_type: 'default' },
      },
      vision_config: {
        depth,
        hidden_size: width,
        intermediate_size: 4 * width,
        num_heads: heads,
        num_position_embeddings: positions,
        deepstack_visual_indexes: deep,
        out_hidden_size: text.width,
        patch_size: 16,
      },
    }),
    pixels: {
      ...qwenPixels,
      patch_size: 16,
      size: { longest_edge: 16777216, shortest_edge: 4096 },
      image_mean: [0.5, 0.5, 0.5],
      image_std: [0.5, 0.5, 0.5],
    },
    tensors: [
      ...biased('model.visual.patch_embed.proj', width, 3, 2, 16, 16),
      ...weight('model.visual.pos_embed', positions, width),
      ...qwenBlocks('model.visual', tower, ['linear_fc1', 'linear_fc2']),
      ...merger('model.visual.merger', width),
      ...times(deep.length, (index) => merger(`model.visual.deepstack_merger_list.${index}`, 4 * width)),
      ...decoder('model.language_model', text, { headNorms: weight }),
    ],
  };
}

function idefics3({ text, tower: { depth, width, heads, side, merge } }) {
  const at = 'model.vision_model';
  const block = (layer) => [
    ...['layer_norm1', 'layer_norm2'].flatMap((name) => biased(`${layer}.${name}`, width)),
    ...['q', 'k', 'v', 'out'].flatMap((name) => biased(`${layer}.self_attn.${name}_proj`, width, width)),
    ...biased(`${layer}.mlp.fc1`, 4 * width, width),
    ...biased(`${layer}.mlp.fc2`, width, 4 * width),
  ];
  const tiles = times(16, (index) => [`<row_${1 + (index >> 2)}_col_${1 + (index % 4)}>`]);
  return {
    specialTokens: ['<image>', '<fake_token_around_image>', '<global-img>', '<end_of_utterance>', ...tiles],
    tokenizer: { eos_token: '<end_of_utterance>' },
    template: templateOf('{{ turn.role }}:', '<end_of_utterance>\\n', '<image>', 'assistant:'),
    config: (idOf) => ({
      image_token_id: idOf('<image>'),
      scale_factor: merge,
      tie_word_embeddings: false,
      text_config: { ...textConfig(text), model_type: 'llama', max_position_embeddings: 8192 },
      vision_config: {
        hidden_size: width,
        intermediate_size: 4 * width,
        num_hidden_layers: depth,
        num_attention_heads: heads,
        image_size: side,
        patch_size: 16,
      },
    }),
    pixels: { image_mean: [0.5, 0.5, 0.5], image_std: [0.5, 0.5, 0.5], size: { longest_edge: 4 * side } },
    tensors: [
      ...biased(`${at}.embeddings.patch_embedding`, width, 3, 16, 16),
      ...weight(`${at}.embeddings.position_embedding`, (side / 16) ** 2, width),
      ...times(depth, (index) => block(`${at}.encoder.layers.${index}`)),
      ...biased(`${at}.post_layernorm`, width),
      ...weight('model.connector.modality_projection.proj', text.width, width * merge ** 2),
      ...decoder('model.text_model', text),
    ],
  };
}

function chameleon({ text, tower: { side, width, multipliers, codes, latent } }) {
  const at = 'model.vqmodel.encoder';
  const residual = (name, inputs, outputs) => [
    ...biased(`${name}.norm1`, inputs),
    ...biased(`${name}.conv1`, outputs, inputs, 3, 3),
    ...biased(`${name}.norm2`, outputs),
    ...biased(`${name}.conv2`, outputs, outputs, 3, 3),
    ...(inputs === outputs ? [] : biased(`${name}.nin_shortcut`, outputs, inputs, 1, 1)),
  ];
  const widths = multipliers.map((multiplier) => width * multiplier);
  const last = widths.at(-1);
  const headNorms = (name, headSize) => ['weight', 'bias'].map((kind) => [`${name}.${kind}`, [text.heads, headSize]]);
  // Backwards, so that a code is not simply an offset from an id.
  const imageWords = times(codes, (code) => [
    `IMGIMG${String(code).replace(/\d/g, (digit) => 'ABCDEFGHIJ'[digit])}Z`,
  ]).reverse();
  const specialTokens = ['<s>', '</s>', '<image>', '<racm3:break>', '<eoss>', '<reserved08706>', ...imageWords];
  return {
    specialTokens,
    start: '<s>',
    tokenizer: {
      tokenizer_class: 'PreTrainedTokenizerFast',
      bos_token: '<s>',
      eos_token: '</s>',
      sep_token: '<reserved08706>',
    },
    config: (idOf) => ({
      ...textConfig(text),
      max_position_embeddings: 4096,
      vocabulary_map: Object.fromEntries(specialTokens.map((name) => [name, idOf(name)])),
      vq_config: {
        base_channels: width,
        channel_multiplier: multipliers,
        resolution: side,
        num_embeddings: codes,
        embed_dim: latent,
        latent_channels: latent,
      },
    }),
    pixels: {
      image_processor_type: 'ChameleonImageProcessor',
      size: { shortest_edge: side },
      crop_size: { height: side, width: side },
      rescale_factor: 0.0078,
      image_mean: [1, 1, 1],
      image_std: [1, 1, 1],
    },
    processor: { image_seq_length: (side / 2 ** (widths.length - 1)) ** 2, image_token: '<image>' },
    tensors: [
      ...biased(`${at}.conv_in`, width, 3, 3, 3),
      ...widths.flatMap((outputs, level) => [
        ...residual(`${at}.down.${level}.block.0`, widths[level - 1] ?? width, outputs),
        ...residual(`${at}.down.${level}.block.1`, outputs, outputs),
        ...(level < widths.length - 1 ? biased(`${at}.down.${level}.downsample.conv`, outputs, outputs, 3, 3) : []),
      ]),
      ...[1, 2].flatMap((index) => residual(`${at}.mid.block_${index}`, last, last)),
      ...['mid.attn_1.norm', 'norm_out'].flatMap((name) => biased(`${at}.${name}`, last)),
      ...['q', 'k', 'v', 'proj_out'].flatMap((name) => biased(`${at}.mid.attn_1.${name}`, last, last, 1, 1)),
      ...biased(`${at}.conv_out`, latent, last, 3, 3),
      ...['quant_conv', 'post_quant_conv'].flatMap((name) => biased(`model.vqmodel.${name}`, latent, latent, 1, 1)),
      ...weight('model.vqmodel.quantize.embedding', codes, latent),
      ...decoder('model', text, { headNorms }),
    ],
  };
}

export const LAYOUTS = { idefics3, qwen2_vl: qwen2, qwen3_vl: qwen3, chameleon };
