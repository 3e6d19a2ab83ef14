import { dirname } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { parseJson, readText } from '../text-file';
import type { Item, Row } from './item';
import { documentRows, isJsonLines, jsonLinesRows } from './json-rows';
import { publishedDocument, publishedLines } from './published';
import { itemsOf } from './rows';
import { tableRows } from './table';

const MARKDOWN_FENCE = /^\s*?```\w*|```\s*$/g;

/** Reads and checks a question file. Its content decides its format, not its name. */
export function readQuestions(path: string): Item[] {
  const rows = rowsOf(readText(path).replace(MARKDOWN_FENCE, ''), path);
  return itemsOf(publishedLines(rows, path) ?? rows, path, dirname(path));
}

/** Python writes a missing value as NaN. */
const withoutNaN = (json: string) =>
  json.replace(/("(?:[^"\\\n]|\\.)*")|\bNaN\b/g, (_, string?: string) => string ?? 'null');

function rowsOf(text: string, path: string): Row[] {
  if (!text.trim()) return [];
  if (isJsonLines(text)) return jsonLinesRows(withoutNaN(text));
  if (!/^(\s*\/\/.*\n)*\s*(\{|\[\s*[{\]/])/.test(text)) return tableRows(text, path);
  const json = withoutNaN(text);
  const document = parseJson(json, path);
  return (
    (document.type === 'object' && publishedDocument(getNodeValue(document), path)) || documentRows(document, json)
  );
}
