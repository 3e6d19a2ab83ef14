// Builds out/icot.vsix for this platform, from dist/ and the installed packages that stay outside the bundle.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { createVSIX } from '@vscode/vsce';

const STAGE = join('out', 'vsix');
const target = `${process.platform}-${process.arch}`;
const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

// Native sharp clashes with the system's GLib under Electron on Linux.
const sharpBuilds =
  process.platform === 'linux' ? ['@img/sharp-wasm32'] : [`@img/sharp-${target}`, `@img/sharp-libvips-${target}`];

function isNeeded(path) {
  const [folder, , platform, arch] = path.split(sep);
  if (folder === 'bin' && platform) return platform === process.platform && (!arch || arch === process.arch);
  // ImageMagick also ships a 64-bit build, which Node 20 cannot load.
  return !path.split(sep).includes('x64') && !/\.(map|d\.[cm]?ts)$/.test(path);
}

/** vsce leaves out a top-level node_modules, and Node finds this one just as well. */
function stagePackage(name, { withDependencies = true } = {}) {
  const source = join('node_modules', name);
  cpSync(source, join(STAGE, 'dist', source), { recursive: true, filter: (path) => isNeeded(relative(source, path)) });
  if (!withDependencies) return;
  for (const dependency of Object.keys(readManifest(source).dependencies ?? {})) {
    if (!existsSync(join(source, 'node_modules', dependency))) stagePackage(dependency);
  }
}

rmSync(STAGE, { recursive: true, force: true });
for (const path of ['media', 'dist/extension.js', 'dist/worker.js', 'dist/webview/main.js', 'dist/webview/panel.css']) {
  cpSync(path, join(STAGE, path), { recursive: true });
}
// vsce refuses a picture that is not on the web.
writeFileSync(join(STAGE, 'README.md'), readFileSync('README.md', 'utf8').replace(/<img .*>\n\n/, ''));
// onnxruntime-node's other dependencies serve its install script.
stagePackage('onnxruntime-node', { withDependencies: false });
const installedSharpBuilds = sharpBuilds.filter((name) => existsSync(join('node_modules', name)));
for (const name of ['onnxruntime-common', 'sharp', '@imagemagick/magick-wasm', ...installedSharpBuilds])
  stagePackage(name);

const manifest = {
  ...readManifest('.'),
  bin: undefined,
  scripts: undefined,
  dependencies: undefined,
  devDependencies: undefined,
};
writeFileSync(join(STAGE, 'package.json'), JSON.stringify(manifest, undefined, 2));
writeFileSync(join(STAGE, '.vscodeignore'), '');
await createVSIX({
  cwd: STAGE,
  packagePath: join('out', 'icot.vsix'),
  target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
  rewriteRelativeLinks: false,
});
