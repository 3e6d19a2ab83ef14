import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../package.json';
import { flagOf, readSettings, SETTINGS, UNLOAD_AFTER } from '../src/settings';

const read = (values) => readSettings((name) => values[name], flagOf);
const { properties } = manifest.contributes.configuration;

test('the manifest declares the same settings, defaults, choices and descriptions', () => {
  const all = { ...SETTINGS, unloadAfterSeconds: UNLOAD_AFTER };
  const editorSettings = Object.entries(all).filter(([, { flagOnly }]) => !flagOnly);
  expect(Object.keys(properties)).toEqual(editorSettings.map(([name]) => `icot.${name}`));
  for (const [name, setting] of editorSettings) {
    const declared = properties[`icot.${name}`];
    expect([setting.parse(String(declared.default)), declared.enum, declared.markdownDescription]).toEqual([
      setting.default,
      setting.choices,
      setting.description,
    ]);
  }
});

test("the docs' table has each setting with its flag and default", () => {
  const rows = readFileSync('docs/settings.md', 'utf8').split('\n');
  for (const [name, setting] of Object.entries(SETTINGS)) {
    const row = rows.find((row) => row.startsWith(`| \`${flagOf(name)}\``));
    expect(row, name).toBeDefined();
    if (!setting.flagOnly) expect(row).toContain(`\`icot.${name}\``);
    if (setting.default !== undefined) expect(row).toContain(`\`${String(setting.default).replace('\n', '\\n')}\``);
  }
});

test.each([
  ['\\n', '\n'],
  ['\n', '\n'],
  ['.\\n\\n', '.\n\n'],
  ['\\\\n', '\\n'],
  ['. ', '. '],
])('the signal typed as %j is %j', (typed, meant) => expect(read({ signalToken: typed }).signalToken).toBe(meant));

test('a patch count may be a number, a number in quotes, or auto', () => {
  expect([16, '16', 'Auto'].map((patchCount) => read({ patchCount }).patchCount)).toEqual([16, 16, 'auto']);
});

test.each([0, -1, 1.5, '4x', '', null, [4]])('%j is no patch count', (patchCount) => {
  expect(() => read({ patchCount })).toThrow(/--patch-count is .* must be auto or a whole number/);
});
