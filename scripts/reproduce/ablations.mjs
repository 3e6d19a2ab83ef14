// The product has no switches for its parts, so an ablation is a build of the worker with one passage replaced.
import { copyFileSync, cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const NO_CLOSE_UP = [
  'looking.ts',
  'await inquiry.see(inquiry.question.images[image], box)',
  '{ ...inquiry.model.frame([overview.cells[0]]), box }',
];

/** These decide where the first look goes. That is all that is measured of them, so they encode no close-up. */
export const FINDING = Object.fromEntries(
  Object.entries({
    'the survey: one tile': ['icot.ts', "overview: 'survey'", "overview: 'glance'"],
    'the neutral baseline': ['maps.ts', 'weight - baseline[cell]', 'weight'],
    spreading: ['maps.ts', 'spread(excess, view.grid)', 'excess'],
    'discounting blank cells': ['maps.ts', 'weight * content[cell]', 'weight'],
    'wide and tall windows': ['selection.ts', '[1, 2, 1 / 2]', '[1]'],
  }).map(([part, change]) => [part, [change, NO_CLOSE_UP]]),
);

export const NO_PARTNER = [['icot.ts', 'await rationale.closeUpAlone()', 'undefined']];

/** Gives the path of an `icot` command that has these changes. */
export async function buildWith(changes) {
  // Beside dist, since the worker finds the self-check's picture from where it lies.
  const outdir = join('out', 'ablation', 'dist');
  cpSync('media', join(outdir, '..', 'media'), { recursive: true });
  const pending = new Set(changes);
  const load = ({ path }) => {
    let contents = readFileSync(path, 'utf8');
    for (const change of changes.filter(([file, from]) => file === basename(path) && contents.includes(from))) {
      contents = contents.replace(change[1], change[2]);
      pending.delete(change);
    }
    return { contents, loader: 'ts' };
  };
  await build({
    entryPoints: { worker: 'src/worker/main.ts' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    outdir,
    external: ['onnxruntime-node', 'sharp', '@imagemagick/magick-wasm'],
    define: { 'import.meta.url': '__filename' },
    plugins: [{ name: 'ablation', setup: ({ onLoad }) => onLoad({ filter: /reasoning.*\.ts$/ }, load) }],
  });
  for (const [file, from] of pending) throw new Error(`${file} no longer holds "${from}". Update the ablation.`);
  copyFileSync(join('dist', 'cli.js'), join(outdir, 'cli.js'));
  return join(outdir, 'cli.js');
}
