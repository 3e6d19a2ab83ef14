import type { Command } from 'commander';
import { describeProof, listModels } from '../models/listing';
import { locateModel, removeModel, storeFolder } from '../models/store';
import { formatBytes } from '../progress';
import { DEFAULT_SETTINGS } from '../settings';
import type { CommandContext } from './context';
import { printJson, progressListener } from './terminal';

export function registerModels(program: Command, { engine, status, stop }: CommandContext): void {
  const models = program.command('models').description('list, download and remove models');
  models
    .command('list', { isDefault: true })
    .description('list the known models')
    .option('--json', 'Print the list as JSON.')
    .action(list);
  models
    .command('pull')
    .description('download and convert a model')
    .argument('<ID>')
    .action(async (id: string) => {
      const location = locateModel(id);
      const { warnings } = await engine.prepare({ ...DEFAULT_SETTINGS, model: id }, progressListener(status, stop));
      for (const warning of warnings) status.say(warning);
      console.log(`${location.name} is ready.`);
    });
  models
    .command('remove')
    .description("delete a model's download and its converted graphs")
    .argument('<ID>')
    .action(async (id: string) => {
      const location = locateModel(id);
      await removeModel(location);
      console.log(`${location.name} is no longer in the store.`);
    });
}

function list({ json }: { json?: boolean }): void {
  const models = listModels();
  if (json) return printJson({ version: 1, store: storeFolder(), models });
  const rows = models.map((model) => [
    model.id,
    formatBytes(model.bytes),
    model.licence,
    model.downloaded ? 'downloaded' : 'not downloaded',
    `${formatBytes(model.memoryBytes)} of memory`,
    describeProof(model) + (model.auto ? '  (auto)' : ''),
  ]);
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    );
  console.log(`\nStore: ${storeFolder()}`);
}
