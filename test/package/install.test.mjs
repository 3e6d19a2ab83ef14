import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { MODEL, QUESTION, SAMPLE, scratchFolder } from '../support/cli.mjs';

const folder = scratchFolder(afterAll);
// `npm run` hands its own settings down, and a person's install has none of them.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(ignore_scripts|local_prefix|loglevel)|package|lifecycle)/.test(name),
  ),
);
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

function gitUrl() {
  const repository = join(folder, 'repository');
  const files = run('.', 'git', 'ls-files', '-co', '--exclude-standard').trim().split('\n');
  for (const file of files.filter(existsSync)) cpSync(file, join(repository, file));
  const git = (...args) =>
    run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Snapshot']]) git(...args);
  return `git+${pathToFileURL(repository)}`;
}

const tarball = () => join(folder, run('.', 'npm', 'pack', '--silent', '--pack-destination', folder).trim());

test.each([
  ['a tarball', tarball],
  ['a git URL', gitUrl],
])('the command installs from %s and answers outside the checkout', (name, sourceOf) => {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  run(project, 'npm', 'install', '--no-audit', '--no-fund', sourceOf());
  expect(
    run(
      project,
      join(project, 'node_modules', '.bin', 'icot'),
      'ask',
      SAMPLE,
      QUESTION,
      '--model',
      MODEL,
      '--method',
      'direct',
    ),
  ).toContain('3.7');
});
