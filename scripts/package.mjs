// Makes out/icot-TARGET.vsix for each target, or for those named, and copies this platform's to out/icot.vsix.
import { execSync } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { RUNTIME } from './carry-runtime.mjs';
import { writeNotices } from './notices.mjs';

const TARGETS = ['linux-x64', 'linux-arm64', 'win32-x64', 'win32-arm64', 'darwin-arm64'];
const HERE = `${process.platform}-${process.arch}`;
const OWN_FILES = [
  'LICENSE',
  'media',
  'docs',
  'dist/extension.js',
  'dist/worker.js',
  'dist/webview/main.js',
  'dist/webview/panel.css',
];
const PACKAGES = ['onnxruntime-common', 'sharp', '@imagemagick/magick-wasm', '@resvg/resvg-wasm', 'dejavu-fonts-ttf'];
/** The rest of each package is for its other builds or its own development. */
const UNUSED = [/\.(map|d\.[cm]?ts)$/, /^@imagemagick.*\/x64/, /^dejavu.*\/ttf\/(?!DejaVuSansCondensed(-Bold)?\.)/];

const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Native sharp clashes with the system's GLib under Electron on Linux. */
function sharpBuildsFor(target) {
  if (target.startsWith('linux')) return ['@img/sharp-wasm32'];
  return [`@img/sharp-${target}`, ...(target.startsWith('darwin') ? [`@img/sharp-libvips-${target}`] : [])];
}

/** npm installs only this platform's builds, so another's is fetched at the version that sharp asks for. */
function folderOf(name) {
  if (name === 'onnxruntime-node') return join('dist', RUNTIME);
  if (existsSync(join('node_modules', name))) return join('node_modules', name);
  const version = readManifest(join('node_modules', 'sharp')).optionalDependencies[name];
  const cwd = join('out', 'builds', `${name.replace('/', '-')}-${version}`);
  if (!existsSync(join(cwd, 'package'))) {
    mkdirSync(cwd, { recursive: true });
    const tarball = execSync(`npm pack --silent ${name}@${version}`, { cwd, encoding: 'utf8' }).trim();
    execSync(`tar -xzf ${tarball}`, { cwd });
  }
  return join(cwd, 'package');
}

async function pack(target) {
  const stage = join('out', 'vsix');
  const staged = new Set();
  const isNeeded = (path) => {
    const build = /^onnxruntime-node\/bin\/[^/]+\/([^/]+\/[^/]+)/.exec(path)?.[1];
    return (!build || build === target.replace('-', '/')) && !UNUSED.some((pattern) => pattern.test(path));
  };
  // vsce leaves out a top-level node_modules, and Node finds this one just as well.
  const stagePackage = (name) => {
    const source = folderOf(name);
    const filter = (path) => isNeeded(`${name}/${relative(source, path).replaceAll(sep, '/')}`);
    cpSync(source, join(stage, 'dist', 'node_modules', name), { recursive: true, filter });
    staged.add(source);
    for (const dependency of Object.keys(readManifest(source).dependencies ?? {})) {
      if (!existsSync(join(source, 'node_modules', dependency))) stagePackage(dependency);
    }
  };

  rmSync(stage, { recursive: true, force: true });
  for (const path of OWN_FILES) cpSync(path, join(stage, path), { recursive: true });
  for (const name of ['onnxruntime-node', ...PACKAGES, ...sharpBuildsFor(target)]) stagePackage(name);
  writeNotices(join(stage, 'ThirdPartyNotices.txt'), [...staged]);
  // A store's page can show no picture and follow no link that is not on the web.
  const readme = readFileSync('README.md', 'utf8')
    .replace(/<img .*>\n\n/, '')
    .replace(/\[([^\]]+)\]\((?!http)[^)]+\)/g, '$1');
  writeFileSync(join(stage, 'README.md'), readme);
  const forNpm = ['bin', 'files', 'scripts', 'dependencies', 'devDependencies'];
  const manifest = Object.entries(readManifest('.')).filter(([key]) => !forNpm.includes(key));
  writeFileSync(join(stage, 'package.json'), JSON.stringify(Object.fromEntries(manifest), undefined, 2));
  writeFileSync(join(stage, '.vscodeignore'), '');
  const packagePath = join('out', `icot-${target}.vsix`);
  await createVSIX({
    cwd: stage,
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  if (target === HERE) copyFileSync(packagePath, join('out', 'icot.vsix'));
}

const wanted = process.argv.slice(2).map((target) => (target === 'here' ? HERE : target));
for (const target of wanted.length > 0 ? wanted : TARGETS) {
  if (!TARGETS.includes(target)) throw new Error(`There is no build for ${target}. Choose from ${TARGETS.join(', ')}.`);
  await pack(target);
}
