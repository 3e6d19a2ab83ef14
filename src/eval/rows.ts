import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../errors';
import type { Box } from '../image/box';
import { letterOf, MAX_CHOICES } from '../reasoning/question';
import { type Item, METRIC_NAMES, type MetricName, type Row } from './item';

const PROBLEMS_SHOWN = 3;
const FIELD_ALIASES = new Map([
  ['answers', 'answer'],
  ['options', 'choices'],
  ['box', 'boxes'],
  ['imagepath', 'image'],
  ['questionid', 'id'],
]);
export const FIELDS = ['id', 'image', 'question', 'choices', 'answer', 'metric', 'boxes'];

const squeezed = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** A column's or a key's name, whatever its case and spacing. */
export const fieldName = (name: string): string => FIELD_ALIASES.get(squeezed(name)) ?? squeezed(name);

class RowError extends Error {}

/** Checks every row, so that one run names all that is wrong. Images are found from `folder`. */
export function itemsOf(rows: Row[], path: string, folder: string): Item[] {
  const items: Item[] = [];
  const problems: string[] = [];
  const placeOfId = new Map<string, string>();
  for (const [index, row] of rows.entries()) {
    try {
      const item = itemOf(row, String(index + 1), folder);
      if (placeOfId.has(item.id)) throw new RowError(`the id "${item.id}" is also on ${placeOfId.get(item.id)}`);
      placeOfId.set(item.id, row.where);
      items.push(item);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      problems.push(`${row.where}: ${error.message}`);
    }
  }
  if (rows.length === 0) throw new InputError(`${path} holds no questions. Each needs an image and a question.`);
  if (problems.length === 0) return items;
  const more = problems.length > PROBLEMS_SHOWN ? `; and ${problems.length - PROBLEMS_SHOWN} more` : '';
  throw new InputError(
    `${path}, ${problems.slice(0, PROBLEMS_SHOWN).join('; ')}${more}. Correct the file and run again.`,
  );
}

function itemOf(row: Row, defaultId: string, folder: string): Item {
  if (row.problem) throw new RowError(row.problem);
  const given = Object.entries(row.fields).filter(([, value]) => !isBlank(value));
  const fields = new Map(given.map(([name, value]) => [fieldName(name), value]));
  const required = (name: string) => {
    if (!fields.has(name)) throw new RowError(`there is no ${name}`);
    return textOf(fields.get(name), name);
  };
  const optional = <T>(name: string, read: (value: unknown) => T) =>
    fields.has(name) ? read(fields.get(name)) : undefined;

  const question = required('question');
  const image = imageAt(required('image'), folder);
  const choices = optional('choices', choicesOf);
  const written = optional('answer', (value) => [value].flat().map((answer) => textOf(answer, 'answer'))) ?? [];
  const metric = optional('metric', metricOf) ?? (choices ? 'choice' : 'contains');
  if (fields.has('metric') && written.length === 0) throw new RowError(`the metric ${metric} needs an answer`);
  if (metric === 'choice' && !choices) throw new RowError('the metric choice needs choices');
  const answers = written.flatMap((answer) =>
    choices ? optionMeant(answer, choices) : row.hasDecimalCommas ? withPoint(answer) : answer,
  );
  const id = optional('id', (value) => textOf(value, 'id')) ?? defaultId;
  return {
    id,
    image,
    question,
    choices,
    answers,
    metric: answers.length > 0 ? metric : undefined,
    boxes: optional('boxes', boxesOf),
  };
}

function isBlank(value: unknown): boolean {
  return (
    value === null ||
    value === undefined ||
    (typeof value === 'string' ? !value.trim() : Array.isArray(value) && value.length === 0)
  );
}

function textOf(value: unknown, name: string): string {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return String(value).trim();
  throw new RowError(`the ${name} must be text or a number`);
}

function imageAt(written: string, folder: string): string {
  // A file made on Windows has backslashes, and one made on a Mac may spell accents the other way.
  const spellings = [written, written.replaceAll('\\', '/')].flatMap((path) => [
    path,
    path.normalize('NFC'),
    path.normalize('NFD'),
  ]);
  const found = spellings.map((path) => resolve(folder, path)).find(isFile);
  if (!found) throw new RowError(`there is no image at ${resolve(folder, written).slice(0, 200)}`);
  return found;
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function metricOf(value: unknown): MetricName {
  const written = textOf(value, 'metric');
  const metric = METRIC_NAMES.find((name) => squeezed(name) === squeezed(written));
  if (!metric) throw new RowError(`the metric "${written}" is not one of ${METRIC_NAMES.join(', ')}`);
  return metric;
}

/** A table's cell holds a list as JSON, or as Python prints one. */
function listIn(cell: string): unknown {
  const json = cell.replace(/"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'/g, (match, single?: string) =>
    single === undefined ? match : JSON.stringify(single.replace(/\\(.)/g, '$1')),
  );
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function choicesOf(value: unknown): string[] {
  const list = typeof value === 'string' ? (value.trim().startsWith('[') ? listIn(value) : value.split('|')) : value;
  if (!Array.isArray(list) || list.length < 2 || list.length > MAX_CHOICES) {
    throw new RowError(`the choices must be 2 to ${MAX_CHOICES} options, as ["yes", "no"] or yes|no`);
  }
  return list.map((choice) => textOf(choice, 'choice'));
}

/** An index is refused: nothing says whether it counts from 0 or from 1. */
function optionMeant(answer: string, choices: string[]): string {
  const option =
    choices.find((choice) => choice === answer) ??
    choices.find((choice) => choice.toLowerCase() === answer.toLowerCase() || Number(choice) === Number(answer)) ??
    choices.find((_, index) => letterOf(index) === answer.toUpperCase());
  if (option === undefined)
    throw new RowError(`the answer "${answer}" is not the text or the letter of one of the choices`);
  return option;
}

function withPoint(answer: string): string[] {
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(answer)) {
    throw new RowError(
      `the answer ${answer} could be ${answer.replace(',', '')} or ${answer.replace(',', '.')}: write one of those`,
    );
  }
  return /^-?\d+,\d+%?$/.test(answer) ? [answer.replace(',', '.'), answer] : [answer];
}

function boxesOf(value: unknown): Box[] {
  const list = typeof value === 'string' ? (listIn(value) ?? listIn(`[${value}]`)) : value;
  const written: unknown[] = Array.isArray(list) && Array.isArray(list[0]) ? list : [list];
  const edgeOf = (edge: unknown) => (typeof edge === 'string' && edge.trim() ? Number(edge) : edge);
  const boxes = written.map((box) => (Array.isArray(box) ? box.map(edgeOf) : box));
  const isBox = (box: unknown): box is Box =>
    Array.isArray(box) && box.length === 4 && box.every(Number.isFinite) && box[0] < box[2] && box[1] < box[3];
  if (Array.isArray(list) && list.length === 0) return [];
  if (!boxes.every(isBox)) throw new RowError('each box must be [left, top, right, bottom] in pixels');
  return boxes;
}
