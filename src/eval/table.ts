import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../errors';
import type { Row } from './item';
import { fieldName, FIELDS } from './rows';

const DELIMITERS = [',', '\t', ';', '|'];
const LINES_BEFORE_HEADER = 50;

/** The rows of a CSV or TSV file. The header is the first line that names an image and a question column. */
export function tableRows(text: string, path: string): Row[] {
  const lines = text.split('\n');
  for (const [index, line] of lines.slice(0, LINES_BEFORE_HEADER).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = line.split(delimiter).map(fieldName);
      if (names.includes('image') && names.includes('question'))
        return rowsBelow(lines.slice(index).join('\n'), index + 1, delimiter, path);
    }
  }
  throw new InputError(
    `${path} is not JSON, and has no header with an image and a question column. Add one as its first line.`,
  );
}

function rowsBelow(text: string, headerLine: number, delimiter: string, path: string): Row[] {
  const records: { line: number; cells: string[] }[] = [];
  let line = headerLine;
  try {
    parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      on_record(cells: string[], { lines }) {
        records.push({ line, cells });
        line = headerLine + lines;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(
      `${path}, line ${line}: a quote is not closed. Close it, and write a quote within a cell twice.`,
    );
  }

  const names = records[0].cells.map(fieldName);
  const repeated = FIELDS.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (repeated) throw new InputError(`${path}, line ${headerLine}: there are two ${repeated} columns. Rename one.`);
  const isHeader = (cells: string[]) => names.every((name, column) => fieldName(cells[column] ?? '') === name);
  return records
    .filter(({ cells }) => cells.some((cell) => cell.trim()) && !isHeader(cells))
    .map(({ line, cells }) => ({
      where: `line ${line}`,
      fields: Object.fromEntries(names.map((name, column) => [name, cells[column]])),
      problem: cells.slice(names.length).some((cell) => cell.trim())
        ? `it has more cells than the header (put quotes around a cell that holds "${delimiter}")`
        : undefined,
      hasDecimalCommas: delimiter === ';',
    }));
}
