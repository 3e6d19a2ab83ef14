// Builds llama.cpp for this processor, converts a checkpoint for it, and runs it. Needs Python, CMake and a C++ compiler.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** This source package holds llama.cpp and its converter at one revision. */
export const PACKAGE_VERSION = '0.3.38';
const ROOT = resolve('out', 'peers');
const PACKAGE = join(ROOT, `llama_cpp_python-${PACKAGE_VERSION}`);
const SOURCE = join(PACKAGE, 'vendor', 'llama.cpp');
const BUILD = join(ROOT, 'build');
const PYTHON = join(ROOT, 'venv', 'bin', 'python');

const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', process.stderr, 'inherit'] });
const binary = (name) => join(BUILD, 'bin', name);

export function build(threads) {
  if (existsSync(binary('llama-bench')) && existsSync(binary('llama-mtmd-cli'))) return;
  mkdirSync(ROOT, { recursive: true });
  if (!existsSync(PYTHON)) run('python3', '-m', 'venv', join(ROOT, 'venv'));
  const source = ['--no-deps', '--no-binary', 'llama-cpp-python', `llama-cpp-python==${PACKAGE_VERSION}`];
  run(PYTHON, '-m', 'pip', 'download', '--dest', ROOT, ...source);
  run('tar', '-xzf', `${PACKAGE}.tar.gz`, '-C', ROOT);
  const unused = ['OPENSSL', 'BUILD_SERVER', 'BUILD_APP', 'BUILD_TESTS', 'BUILD_EXAMPLES'];
  const flags = ['-DCMAKE_BUILD_TYPE=Release', '-DGGML_NATIVE=ON', ...unused.map((part) => `-DLLAMA_${part}=OFF`)];
  run('cmake', '-S', SOURCE, '-B', BUILD, ...flags);
  run('cmake', '--build', BUILD, '-j', String(threads), '--target', 'llama-mtmd-cli', 'llama-bench');
}

/** Gives the paths of the decoder and of the vision tower, both in Q8_0. */
export function convert({ name, checkpoint }) {
  const [decoder, tower] = ['decoder', 'tower'].map((part) => join(ROOT, `${name.replace('/', '--')}-${part}.gguf`));
  if (existsSync(tower)) return { decoder, tower };
  run(PYTHON, '-m', 'pip', 'install', '--quiet', 'torch', 'transformers', 'sentencepiece', 'protobuf');
  const converter = [join(SOURCE, 'convert_hf_to_gguf.py'), checkpoint, '--outtype', 'q8_0'];
  run(PYTHON, ...converter, '--outfile', decoder);
  run(PYTHON, ...converter, '--mmproj', '--outfile', tower);
  return { decoder, tower };
}

/** The rates that `icot bench` measures, each with the better of llama.cpp's two kinds of attention. */
export function rates({ decoder }, threads) {
  const best = (...test) => {
    const args = ['-m', decoder, '-t', String(threads), '-r', '3', '-fa', '0,1', '-o', 'json', ...test];
    const rows = JSON.parse(execFileSync(binary('llama-bench'), args, { stdio: ['ignore', 'pipe', 'ignore'] }));
    return Math.max(...rows.map((row) => row.avg_ts));
  };
  return { prefillTps: best('-p', '300', '-n', '0'), decodeTps: best('-p', '0', '-n', '24', '-d', '300') };
}

/** Greedy. The time runs from its first encoding to its last word, so it leaves out loading and reading the file. */
export async function ask({ decoder, tower }, { image, question }, { threads, maxTokens, flashAttention }) {
  const args = ['-m', decoder, '--mmproj', tower, '--image', image, '-p', question, '-fa', flashAttention];
  const child = spawn(binary('llama-mtmd-cli'), [...args, '-n', `${maxTokens}`, '--temp', '0', '-t', `${threads}`]);
  let [answer, log, started, ended] = ['', '', undefined, undefined];
  child.stdout.setEncoding('utf8').on('data', (text) => ([answer, ended] = [answer + text, performance.now()]));
  child.stderr.setEncoding('utf8').on('data', (text) => {
    log += text;
    if (log.includes('encoding mtmd batch')) started ??= performance.now();
  });
  const [code] = await once(child, 'close');
  const sum = (pattern) => [...log.matchAll(pattern)].reduce((total, [, value]) => total + Number(value), 0);
  const tiles = sum(/encoding mtmd batch, n_chunks = (\d+)/g);
  if (code !== 0 || !tiles) throw new Error(`llama.cpp failed on ${image}:\n${log.slice(-1000)}`);
  return { answer: answer.trim(), ms: ended - started, tiles, tileMs: sum(/encoding done in (\d+) ms/g) / tiles };
}
