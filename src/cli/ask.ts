import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { renderTracePage } from '../../webview/page';
import { InputError, messageOf } from '../errors';
import type { Box } from '../image/box';
import { describeRun, shouldOfferFullDetail, type Trace } from '../trace';
import { checkQuestion } from '../worker/checks';
import type { CommandContext } from './context';
import { DEMO_HELP, demonstrationFrom, saveDemonstration } from './demonstration';
import { addSettingFlags, type SettingFlags, settingsFrom } from './flags';
import { readImageArgument } from './images';
import { prepareOutput, printJson, progressListener } from './terminal';
import { Transcript } from './transcript';

interface AskFlags extends SettingFlags {
  json?: boolean;
  html?: string;
  region?: string;
  demo?: string;
  saveDemo?: string;
}

export function registerAsk(program: Command, context: CommandContext): void {
  const command = program
    .command('ask')
    .description('ask a question about one or more images')
    .usage('IMAGE... QUESTION [options]')
    .argument('[words...]');
  addSettingFlags(command)
    .option('--region <L,T,R,B>', 'Ask about this part of the first image, in its pixels.')
    .option('--demo <FILE>', DEMO_HELP)
    .option('--save-demo <FILE>', 'Save the answer as a demonstration.')
    .option('--json', 'Print the trace as JSON.')
    .option('--html <FILE>', 'Also write the trace as a self-contained page.')
    .action((words: string[], flags: AskFlags) => ask(words, flags, context));
}

async function ask(words: string[], flags: AskFlags, { engine, status, stop }: CommandContext): Promise<void> {
  const settings = settingsFrom(flags);
  const [paths, question] = splitArguments(words);
  const region = flags.region === undefined ? undefined : { image: 0, box: parseBox(flags.region) };
  checkQuestion({ text: question, images: paths });
  const images = await Promise.all(paths.map(readImageArgument));
  const demonstration = await demonstrationFrom(flags, engine);
  for (const path of [flags.html, flags.saveDemo]) if (path !== undefined) prepareOutput(path);

  const transcript = new Transcript((text) => process.stdout.write(text));
  let soFar: Trace | undefined;
  const answering = engine.ask({ text: question, images, region, demonstration }, settings, {
    ...progressListener(status, stop),
    onTrace(trace, event) {
      soFar = trace;
      if (event?.type === 'notice') status.say(event.text);
      else if (event && !flags.json) transcript.add(trace, event);
    },
  });
  const trace = await answering.catch((error: unknown) => {
    // What was written before the model died is still a result.
    if (soFar && (soFar.steps.length > 0 || soFar.answer)) {
      if (flags.json) printJson({ ...soFar, finish: 'stopped', error: messageOf(error) });
      else process.stdout.write('\n');
    }
    throw error;
  });
  if (flags.json) printJson(trace);
  else status.say(describeRun(trace));
  if (shouldOfferFullDetail(trace)) status.say('To read the whole image closely, ask again with --detail full.');
  if (flags.html !== undefined) {
    await writeFile(
      flags.html,
      renderTracePage(trace, await Promise.all(images.map((image) => engine.preview(image)))),
    );
    status.say(`Wrote ${flags.html}`);
  }
  if (flags.saveDemo !== undefined && trace.finish !== 'stopped') {
    await saveDemonstration(flags.saveDemo, trace, await Promise.all(images.map((image) => engine.png(image))));
    status.say(`Wrote ${flags.saveDemo}`);
  }
}

function parseBox(text: string): Box {
  const edges = text
    .replace(/^\s*[[(]|[\])]\s*$/g, '')
    .trim()
    .split(/\s*,\s*|\s+/);
  if (edges.length === 4 && edges.every((edge) => /^-?\d+(\.\d+)?$/.test(edge))) return edges.map(Number) as Box;
  throw new InputError(`--region is "${text}". It must be left,top,right,bottom in pixels, such as 100,50,700,300.`);
}

function splitArguments(words: string[]): [paths: string[], question: string] {
  const [paths, question] = [words.slice(0, -1), words.at(-1) ?? ''];
  const usage = 'as in: icot ask photo.png "What is this?"';
  if (paths.length === 0) throw new InputError(`Give an image and then a question, ${usage}`);
  if (/\.\w{3,4}$/.test(question) && existsSync(question))
    throw new InputError(`The last argument is a file. End with a question, ${usage}`);
  if (paths.slice(1).some((path) => !/[./\\-]/.test(path) && !existsSync(path))) {
    throw new InputError(`Put the question in quotes, after the images, ${usage}`);
  }
  return [paths, question];
}
