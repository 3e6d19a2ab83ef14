import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { renderReport } from '../../webview/report/page';
import { InputError } from '../errors';
import { resultTable } from '../eval/result-table';
import { RunFolder } from '../eval/run-folder';
import { type Run, type SetSummary, summarise } from '../eval/summary';
import { writeWhole } from '../stored-file';
import type { CommandContext } from './context';
import { prepareOutput, printable, printJson } from './terminal';

/** Past this, a page that held its pictures would be too large for a browser. */
const MAX_EMBEDDED_BYTES = 64e6;

export function registerReport(program: Command, context: CommandContext): void {
  program
    .command('report')
    .description('make one report from several runs or shards')
    .argument('<DIR...>')
    .option('--out <DIR>', 'Where to write the report.', 'icot-report')
    .option('--json', 'Print the results as JSON.')
    .action((paths: string[], { out, json }: { out: string; json?: boolean }) => {
      const runs = paths
        .map((path) => RunFolder.open(path))
        .map((folder) => ({ folder, identity: folder.identity, attempts: folder.readAll() }));
      if (runs.every(({ attempts }) => attempts.length === 0))
        throw new InputError('No item has been answered yet. Run "icot eval" again to go on.');
      publish(runs, out, json, context);
    });
}

/** Writes report.html and results.json, and prints the results. */
export function publish(
  runs: (Run & { folder: RunFolder })[],
  out: string,
  json: boolean | undefined,
  { status }: CommandContext,
): void {
  const page = join(out, 'report.html');
  prepareOutput(page);
  const sets = summarise(runs);
  const previews = new Map(
    runs.flatMap(({ folder, attempts }) =>
      attempts.flatMap(({ imageHash }) =>
        imageHash && existsSync(folder.previewPath(imageHash)) ? [[imageHash, folder.previewPath(imageHash)]] : [],
      ),
    ),
  );
  const summary = { version: 1, results: sets.flatMap(({ variants }) => variants.map(({ result }) => result)) };
  writeWhole(page, renderReport(sets, previewUrls(previews, out)));
  writeWhole(join(out, 'results.json'), `${JSON.stringify(summary, undefined, 2)}\n`);
  status.say(`Wrote ${page}`);
  if (json) printJson({ ...summary, report: resolve(page) });
  else console.log(printable(sets.map(formatSet).join('\n\n')));
}

function previewUrls(previews: Map<string, string>, out: string): Map<string, string> {
  const bytes = [...previews.values()].reduce((sum, path) => sum + statSync(path).size, 0);
  const urlOf = (path: string) => {
    if (bytes <= MAX_EMBEDDED_BYTES) return `data:image/jpeg;base64,${readFileSync(path, 'base64')}`;
    const copy = join(out, 'images', basename(path));
    mkdirSync(join(out, 'images'), { recursive: true });
    if (!existsSync(copy)) copyFileSync(path, copy);
    return `images/${basename(path)}`;
  };
  return new Map([...previews].map(([hash, path]) => [hash, urlOf(path)]));
}

function formatSet({ name, variants }: SetSummary): string {
  const rows = resultTable(variants.map(({ result }) => result));
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return [
    name,
    ...rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    ),
  ].join('\n');
}
