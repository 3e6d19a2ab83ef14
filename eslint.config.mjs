import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** A question flows down this list, and no folder imports from one above it. */
const LAYERS = [
  ['extension', 'cli'],
  ['eval', 'panel'],
  ['worker'],
  ['reasoning'],
  ['models'],
  ['onnx', 'hub', 'image'],
];
/** What else a folder must not know of. */
const ALSO_HIDDEN = { extension: ['cli'], cli: ['extension'], reasoning: ['onnx', 'hub'] };

const importRules = LAYERS.flatMap((folders, depth) =>
  folders.map((folder) => {
    const hidden = [...LAYERS.slice(0, depth).flat(), ...(ALSO_HIDDEN[folder] ?? [])];
    const patterns = [
      { regex: `^(\\.\\./)+(${hidden.join('|')})/`, message: 'Imports point one way: see docs/architecture.md.' },
    ];
    return {
      files: [`src/${folder}/**`],
      rules: { 'no-restricted-imports': ['error', { paths: folder === 'extension' ? [] : ['vscode'], patterns }] },
    };
  }),
);

export default defineConfig(
  { ignores: ['dist', 'out'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**', 'webview/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }] },
  },
  importRules,
);
