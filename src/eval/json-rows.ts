import { getNodeValue, type Node, type ParseError, parse } from 'jsonc-parser';
import { isRecord, type Row } from './item';

function rowOf(value: unknown, line: number): Row {
  const where = `line ${line}`;
  return isRecord(value) ? { where, fields: value } : { where, fields: {}, problem: 'this is not a JSON object' };
}

function parseLine(line: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(line.trim().replace(/,$/, ''), errors, { allowTrailingComma: true });
  return errors.length === 0 ? value : undefined;
}

const isContent = (line: string) => !/^\s*(\/\/|#|$)/.test(line);

/** A document never goes on after a whole value, so in one, the first line is not an object with more lines below it. */
export function isJsonLines(text: string): boolean {
  const [first, second] = text.split('\n').filter(isContent);
  if (second === undefined) return false;
  // Or the first line is the bad one.
  return isRecord(parseLine(first)) || (/^\s*\{.*[^[{:\s]\s*$/.test(first) && isRecord(parseLine(second)));
}

export function jsonLinesRows(text: string): Row[] {
  return text.split('\n').flatMap((line, index) => (isContent(line) ? rowOf(parseLine(line), index + 1) : []));
}

/** The rows of an array, of an object's one array of objects, or of a lone object. */
export function documentRows(document: Node, text: string): Row[] {
  const lists = (document.children ?? []).flatMap(({ type, children }) =>
    type === 'property' && children?.[1].children?.[0]?.type === 'object' ? children[1] : [],
  );
  const list = document.type === 'array' ? document : lists.length === 1 ? lists[0] : undefined;
  let [line, counted] = [1, 0];
  return (list?.children ?? [document]).map((node) => {
    for (; counted < node.offset; counted++) if (text[counted] === '\n') line++;
    return rowOf(getNodeValue(node), line);
  });
}
