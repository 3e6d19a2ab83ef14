import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { carryRuntime, RUNTIME } from './scripts/carry-runtime.mjs';
import { writeNotices } from './scripts/notices.mjs';

/** `import text from './file?raw'`, as the test runner has it. */
const rawText = {
  name: 'raw-text',
  setup(build) {
    build.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -4)),
      suffix: '?raw',
    }));
    build.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === '?raw' ? { contents: await readFile(path), loader: 'text' } : undefined,
    );
  },
};

const shared = { bundle: true, sourcemap: true, logLevel: 'warning', plugins: [rawText] };
const node = {
  ...shared,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  outdir: 'dist',
  external: ['vscode', 'onnxruntime-node', 'sharp', '@imagemagick/magick-wasm', '@resvg/resvg-wasm'],
  // jsonc-parser's CommonJS build cannot be bundled.
  mainFields: ['module', 'main'],
  define: { 'import.meta.url': 'bundleUrl' },
};
const preamble = `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;`;

const builds = [
  {
    ...node,
    entryPoints: { extension: 'src/extension/main.ts', worker: 'src/worker/main.ts' },
    banner: { js: preamble },
  },
  { ...node, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: `#!/usr/bin/env node\n${preamble}` } },
  {
    ...shared,
    entryPoints: ['webview/panel/main.ts', 'webview/panel/panel.css'],
    outdir: 'dist/webview',
    target: 'chrome130',
    loader: { '.ttf': 'dataurl' },
  },
];

carryRuntime();
if (process.argv.includes('--watch')) {
  for (const options of builds) await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
} else {
  await Promise.all(builds.map((options) => esbuild.build(options)));
  writeNotices('dist/ThirdPartyNotices.txt', [RUNTIME]);
}
