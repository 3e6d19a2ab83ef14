import { fileURLToPath } from 'node:url';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { codeOf, InputError, messageOf } from '../errors';
import { Engine } from '../worker/engine';
import { registerAsk } from './ask';
import { registerBench } from './bench';
import { registerEval } from './eval';
import { registerInspect } from './inspect';
import { registerModels } from './models';
import { registerReport } from './report';
import { StatusLine } from './terminal';

const EXIT = { success: 0, failure: 1, badInput: 2 };

async function main(): Promise<number> {
  using engine = new Engine(fileURLToPath(new URL('worker.js', import.meta.url)));
  const status = new StatusLine();
  const stopper = new AbortController();
  process.once('SIGINT', () => stopper.abort());
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? EXIT.success : EXIT.failure));
  }

  const program = new Command('icot')
    .description('Ask a vision model on this machine about an image, and see the evidence for each step.')
    .version(version)
    .exitOverride()
    .configureOutput({
      outputError: (text) =>
        status.say(
          `icot: ${text
            .replace(/^error: /, '')
            .trim()
            .replace('\n', ' ')}\nAdd --help to see the usage.`,
        ),
    });
  for (const register of [registerAsk, registerInspect, registerModels, registerEval, registerReport, registerBench])
    register(program, { engine, status, stop: stopper.signal });

  try {
    await program.parseAsync();
    return stopper.signal.aborted ? EXIT.failure : EXIT.success;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.badInput;
    status.say(stopper.signal.aborted ? 'Stopped.' : `icot: ${messageOf(error)}`);
    return error instanceof InputError ? EXIT.badInput : EXIT.failure;
  }
}

void main().then((code) => (process.exitCode = code));
