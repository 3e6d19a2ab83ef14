// Writes a checkpoint with seeded random weights: node scripts/random-model/write.mjs SHAPE FOLDER
import { createCipheriv, createHash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LAYOUTS } from './layouts.mjs';
import { SHAPES } from './shapes.mjs';

/** A larger tensor repeats itself, or 8 billion weights would take longer to draw than to convert. */
const FRESH_VALUES = 262_147;

const countOf = (shape) => shape.reduce((product, size) => product * size, 1);

/** In bf16. Each layer keeps the size of what passes through, so that every part of the model shows in its output. */
function valuesOf(name, shape) {
  const isScale = /(norm\w*|ln_q)\.weight$/.test(name);
  const isTable = /embed(_tokens)?\.weight$/.test(name);
  const reach = isScale || isTable || name.endsWith('bias') ? 0.4 : Math.sqrt(3 / countOf(shape.slice(1)));
  const stream = createCipheriv('aes-256-ctr', createHash('sha256').update(name).digest(), Buffer.alloc(16));
  const noise = new Int8Array(stream.update(Buffer.alloc(Math.min(countOf(shape), FRESH_VALUES))));
  const bits = new Uint32Array(
    Float32Array.from(noise, (value) => Number(isScale) + (reach * (value + 0.5)) / 128).buffer,
  );
  return Uint16Array.from(bits, (value) => value >>> 16);
}

function writeSafetensors(path, tensors, change) {
  let end = 0;
  const entries = tensors.map(([name, shape]) => [
    name,
    { dtype: 'BF16', shape, data_offsets: [end, (end += 2 * countOf(shape))] },
  ]);
  const json = JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) });
  const header = json.padEnd(8 * Math.ceil(json.length / 8));
  const file = openSync(path, 'w');
  writeFileSync(file, BigUint64Array.of(BigInt(header.length)));
  writeFileSync(file, header);
  for (const [name, shape] of tensors) {
    const values = valuesOf(name, shape);
    change?.(name, values);
    for (let left = countOf(shape); left > 0; left -= values.length) writeFileSync(file, values.subarray(0, left));
  }
  closeSync(file);
}

/** Byte-level BPE with a few merges, and then the special tokens. */
function tokenizerOf({ specialTokens, start }) {
  const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  let substitute = 256;
  const bytes = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : substitute++));
  const merges = ['Ġ t', 'h e', 'Ġt he', 'i s', 'Ġ is', 'e r', 'a t'];
  const words = [...bytes, ...merges.map((merge) => merge.replace(' ', ''))];
  const idOf = (name) => words.length + specialTokens.indexOf(name);
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: true };
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  const single = [{ SpecialToken: { id: start, type_id: 0 } }, { Sequence: { id: 'A', type_id: 0 } }];
  const starting = {
    type: 'TemplateProcessing',
    single,
    pair: single,
    special_tokens: { [start]: { id: start, ids: [idOf(start)], tokens: [start] } },
  };
  const definition = {
    version: '1.0',
    added_tokens: specialTokens.map((content) => ({ id: idOf(content), content, ...flags })),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: start ? starting : byteLevel,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(words.map((word, id) => [word, id])), merges },
  };
  return { idOf, definition };
}

/** `change` may alter a tensor's bf16 bits before they are written. */
export function writeRandomModel(shapeName, folder, change) {
  const { family, shards = 1 } = SHAPES[shapeName];
  const layout = LAYOUTS[family](SHAPES[shapeName]);
  const { idOf, definition } = tokenizerOf(layout);
  const perShard = Math.ceil(layout.tensors.length / shards);
  const number = (value) => String(value).padStart(5, '0');
  const fileOf = (shard) =>
    shards > 1 ? `model-${number(shard + 1)}-of-${number(shards)}.safetensors` : 'model.safetensors';
  const weightMap = Object.fromEntries(
    layout.tensors.map(([name], index) => [name, fileOf(Math.floor(index / perShard))]),
  );
  const files = {
    'config.json': { model_type: family, ...layout.config(idOf) },
    'preprocessor_config.json': layout.pixels,
    'processor_config.json': layout.processor,
    'tokenizer.json': definition,
    'tokenizer_config.json': layout.tokenizer,
    'chat_template.json': layout.template && { chat_template: layout.template },
    'model.safetensors.index.json': shards > 1 && { metadata: {}, weight_map: weightMap },
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files))
    if (content) writeFileSync(join(folder, name), JSON.stringify(content));
  for (let shard = 0; shard < shards; shard++) {
    writeSafetensors(
      join(folder, fileOf(shard)),
      layout.tensors.slice(shard * perShard, (shard + 1) * perShard),
      change,
    );
  }
  return folder;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [shape, folder] = process.argv.slice(2);
  if (!(shape in SHAPES) || !folder) throw new Error(`Give one of ${Object.keys(SHAPES).join(', ')}, and a folder.`);
  writeRandomModel(shape, folder);
}
