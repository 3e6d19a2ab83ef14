import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { CommandContext } from './context';
import { readImageArgument } from './images';
import { prepareOutput, printable, printJson } from './terminal';

export function registerInspect(program: Command, { engine, status, stop }: CommandContext): void {
  program
    .command('inspect')
    .description('show an image as the model gets it: upright, flattened and at full size')
    .argument('<IMAGE>')
    .option('--save <OUT.png>', 'Write that picture as a PNG.')
    .option('--json', 'Print its size as JSON.')
    .action(async (path: string, { save, json }: { save?: string; json?: boolean }) => {
      const image = await readImageArgument(path);
      const info = await engine.inspect(image, stop);
      if (save !== undefined) {
        prepareOutput(save);
        await writeFile(save, await engine.png(image));
      }
      if (info.notice) status.say(info.notice);
      if (json) printJson({ version: 1, ...info });
      else console.log(printable(`${info.name}: ${info.width} × ${info.height} pixels`));
    });
}
