import { gridBoxes } from '../../src/image/box';
import { Picture } from '../../src/image/picture';
import { reason } from '../../src/reasoning/reason';
import { argMax } from '../../src/reasoning/sampling';
import { Scene } from '../../src/reasoning/scene';
import { readSettings } from '../../src/settings';
import { applyEvent, startTrace } from '../../src/trace';

export const END = '<end>';
const VOCABULARY_SIZE = 2048;
const GRID = { rows: 8, columns: 8 };

/** Tokens for a script, a word to a token. */
export const words = (text) => text.match(/\s*[^\s]+\n*|\s+/g) ?? [];

/** A script that writes these tokens after whatever part of them has been said, and then ends its turn. */
export const say =
  (...tokens) =>
  ({ said }) => {
    let length = 0;
    return tokens.find((token) => (length += token.length) > said.length) ?? END;
  };

/**
 * A model that follows a script, so that a test can check a method's control flow exactly.
 *
 * `next({ text, asked, said })` gives the next token, or an object of tokens and their logits. `text` is the sequence,
 * with `[l,t,r,b]` for an encoded view and `{3,5}` for reinserted cells; `asked` is the last user turn and `said` the
 * assistant's words since. `attend(state, cellIndex)` gives the attention on a cell.
 */
export function scriptedModel({ next, attend = () => 1 }) {
  const pieces = [END];
  const idOf = (piece) => (pieces.includes(piece) ? pieces.indexOf(piece) : pieces.push(piece) - 1);
  const textOf = (tokens) => tokens.map((token) => (typeof token === 'number' ? pieces[token] : '')).join('');
  const encode = (content) =>
    content.flatMap((part) => (typeof part === 'string' ? words(part).map(idOf) : part.fragments));
  const kindOf = ({ cached }) => (cached ? (cached.shift ? ' shifted' : ' copied') : '');
  const log = { states: [], appended: 0, live: 0 };

  function predict(tokens) {
    const text = textOf(tokens);
    const [asked, reply = ''] = text.split('User:').at(-1).split('\nAssistant:');
    const state = { text, asked, said: reply.replace(/\{[\w ,-]+\}|\[\d+,\d+,\d+,\d+\]/g, '') };
    log.states.push(state);
    const choice = next(state);
    const logits = new Float32Array(VOCABULARY_SIZE).fill(-100);
    logits[idOf(' um')] = -50;
    for (const [piece, logit] of Object.entries(typeof choice === 'string' ? { [choice]: 0 } : choice))
      logits[idOf(piece)] = logit;
    return {
      best: argMax(logits),
      logits: async () => logits,
      attention: Float32Array.from(tokens, (token) => (typeof token === 'number' ? 0 : attend(state, token.index))),
    };
  }

  function sequence(tokens) {
    log.live++;
    return {
      tokens,
      async append(added) {
        tokens.push(...added);
        log.appended += added.filter((token) => typeof token !== 'number').length;
        return predict(tokens);
      },
      fork: () => sequence([...tokens]),
      [Symbol.dispose]: () => log.live--,
    };
  }

  return {
    log,
    contextLength: 8192,
    async see(_picture, box) {
      const cells = gridBoxes(box, GRID).map((cellBox, index) => ({ box: cellBox, index }));
      return {
        box,
        grid: GRID,
        size: { width: 512, height: 512 },
        cells,
        fragments: [idOf(`[${box}]`), ...cells, idOf('')],
        lookSize: { patches: 4, window: 12 },
      };
    },
    frame: (cells) => ({
      cells,
      fragments: [idOf(`{${cells.map(({ index }) => index)}${kindOf(cells[0])}}`), ...cells, idOf('')],
    }),
    prompt(turns) {
      const tokens = turns.flatMap(({ role, content }, index) => [
        idOf(role === 'user' ? `${index ? '\n' : ''}User:` : '\nAssistant:'),
        ...encode(content),
      ]);
      return turns.at(-1).role === 'user' ? [...tokens, idOf('\nAssistant:')] : tokens;
    },
    encode,
    decode: textOf,
    endsTurn: (id) => id === 0,
    start: () => sequence([]),
  };
}

export const blankScene = () => new Scene(new Picture(new Uint8Array(800 * 800 * 3), 800, 800));

/** Runs a method to its end. The default picture is 800 × 800, so a cell is 100 × 100. */
export async function traceOf(model, options = {}, question = {}, bookmark = undefined) {
  const settings = { ...readSettings(() => undefined), ...options };
  let trace = startTrace({}, 0);
  for await (const event of reason(
    model,
    { text: 'Why?', images: [blankScene()], ...question },
    settings,
    new AbortController().signal,
    bookmark,
  )) {
    trace = applyEvent(trace, event);
  }
  return trace;
}

const line = (name) => words(` ${name} a b c d e f g h.\n`);
export const lines = (...names) => names.flatMap(line);
export const firstWords = ({ steps }) => steps.map(({ text }) => text.split(' ')[0]);
export const regionCounts = ({ steps }) => steps.map(({ regions }) => regions.length);
export const on =
  (...cells) =>
  (_state, cell) =>
    cells.includes(cell) ? 10 - cells.indexOf(cell) : 1;
