import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { MODEL, scratchFolder } from '../support/cli.mjs';

const unzip = (...args) => execFileSync('unzip', args, { encoding: 'utf8', maxBuffer: 1e8 });

test.each([
  ['linux-x64', ['sharp-wasm32']],
  ['linux-arm64', ['sharp-wasm32']],
  ['win32-x64', ['sharp-win32-x64']],
  ['win32-arm64', ['sharp-win32-arm64']],
  ['darwin-arm64', ['sharp-darwin-arm64', 'sharp-libvips-darwin-arm64']],
])(
  'the VSIX for %s is under 60 MB, has its own binaries and no others, and all that its manifest names',
  (target, sharpBuilds) => {
    const path = `out/icot-${target}.vsix`;
    const files = unzip('-Z1', path).trim().split('\n');
    const owners = files
      .filter((file) => /\.(node|dll|dylib|so[.\d]*|node\.wasm)$/.test(file))
      .map((file) => /napi-v\d+\/(\w+\/\w+)|@img\/([\w-]+)/.exec(file)?.slice(1).find(Boolean) ?? file);
    expect([...new Set(owners)].sort()).toEqual([target.replace('-', '/'), ...sharpBuilds].sort());
    expect(files.filter((file) => /onnxruntime(_binding\.node|\.dll|\.so\.1|\.1\.dylib)$/.test(file))).toHaveLength(2);
    const named = JSON.stringify(manifest.contributes).match(/media\/[\w/.-]+/g);
    const needed = [manifest.main, manifest.icon, ...named, 'dist/worker.js', 'media/self-check.png', 'LICENSE.txt'];
    expect(files).toEqual(expect.arrayContaining(needed.map((file) => `extension/${file}`)));
    expect(unzip('-p', path, 'extension.vsixmanifest')).toContain(`TargetPlatform="${target}"`);
    const notices = unzip('-p', path, 'extension/ThirdPartyNotices.txt');
    for (const name of ['onnxruntime-node', 'markdown-it', '@vscode/codicons', 'dejavu', ...sharpBuilds])
      expect(notices).toContain(name);
    expect(statSync(path).size).toBeLessThan(60e6);
  },
);

describe("this platform's worker, unpacked", () => {
  const folder = scratchFolder(afterAll);
  const dist = join(folder, 'extension', 'dist');
  const run = (...args) =>
    spawnSync(process.execPath, [join(dist, 'cli.js'), ...args], { encoding: 'utf8', cwd: folder });
  beforeAll(() => {
    unzip('-q', 'out/icot.vsix', '-d', folder);
    copyFileSync('dist/cli.js', join(dist, 'cli.js'));
  });

  const DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="32"><text y="20">Text</text></svg>';
  const card = () => sharp('media/sample.png').resize(320);
  test.each([
    ['svg', () => DRAWING],
    ['jpeg', () => card().withIccProfile('cmyk').withMetadata({ orientation: 6 }).jpeg().toBuffer()],
    ...['webp', 'gif', 'avif', 'tiff'].map((format) => [format, () => card().toFormat(format).toBuffer()]),
  ])('reads %s as the command does', async (format, make) => {
    const [file, ours, theirs] = [`image.${format}`, 'ours.png', 'theirs.png'].map((name) => join(folder, name));
    writeFileSync(file, await make());
    expect(run('inspect', file, '--save', ours).stderr).toBe('');
    execFileSync(process.execPath, ['dist/cli.js', 'inspect', file, '--save', theirs]);
    const [found, expected] = await Promise.all(
      [ours, theirs].map((path) => sharp(readFileSync(path)).raw().toBuffer()),
    );
    expect(found.length).toBe(expected.length);
    expect(found.reduce((sum, value, at) => sum + Math.abs(value - expected[at]), 0) / found.length).toBeLessThan(1);
  });

  test.each([
    ['onnxruntime', 'onnxruntime-node/bin'],
    ['sharp', '@img'],
  ])('says what to do when the library %s is missing', (library, path) => {
    rmSync(join(dist, 'node_modules', path), { recursive: true });
    const { status, stderr } = run('ask', 'extension/media/sample.png', 'Why?', '--model', MODEL, '--device', 'cpu');
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining(`The library ${library} cannot be loaded. Install ICoT again`),
    ]);
  });
});
