import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { codeOf, InputError } from './errors';

/** A file that a person wrote, with plain line breaks. */
export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? ''] ?? codeOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}. Check the path.`);
  }
  const text = legacyHookDecode(bytes, 'utf-8').replace(/\r\n?/g, '\n');
  const garbled = text.search(isUtf8(bytes) ? /\0/ : /\uFFFD/);
  if (garbled >= 0)
    throw new InputError(`${path}, line ${lineAt(text, garbled)}: this is not UTF-8 text. Save the file as UTF-8.`);
  return text;
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** Parses JSON, with the comments and trailing commas that editors allow, and keeps where each value stands. */
export function parseJson(text: string, path: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return tree;
  const line = lineAt(text, errors.at(0)?.offset ?? 0);
  throw new InputError(`${path}, line ${line}: this is not valid JSON. Check its quotes, commas and brackets.`);
}
