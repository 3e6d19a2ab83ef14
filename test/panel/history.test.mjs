import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SAMPLE, scratchFolder } from '../support/cli.mjs';
import { fileAt, openWindow } from '../support/panel-host.mjs';

const questionsOf = ({ host }) => host.session.conversation.exchanges.map(({ question }) => question);
const storedQuestions = ({ history }) =>
  history
    .search('')
    .map(({ id }) => history.open(id).conversation.exchanges.map(({ question }) => question))
    .sort();

async function windowThatAsked(...questions) {
  const window = openWindow();
  await window.host.start([fileAt(SAMPLE)]);
  for (const question of questions) await window.ask(question);
  return window;
}

test('a conversation goes on after a reload, with its own picture, though the file has gone', async () => {
  const first = openWindow();
  const path = join(first.folder, 'shot.png');
  copyFileSync(SAMPLE, path);
  await first.host.start([fileAt(path)]);
  await first.ask('One?');
  rmSync(path);
  await first.ask('Two?');
  const second = openWindow(first);
  await second.ask('Three?');
  const [{ images, earlier }] = second.engine.questions;
  expect(readFileSync(SAMPLE).equals(images[0].bytes)).toBe(true);
  expect(earlier.map(({ question, answer }) => question + answer)).toEqual(['One?It is 3.7%.', 'Two?It is 3.7%.']);
});

test('a file that changes is read afresh, and the earlier answer keeps the picture that it was about', async () => {
  const window = openWindow();
  const path = join(window.folder, 'shot.png');
  copyFileSync(SAMPLE, path);
  await window.host.start([fileAt(path)]);
  await window.ask('One?');
  copyFileSync('media/self-check.png', path);
  await window.ask('Two?');
  expect(window.engine.questions[1].earlier).toEqual([]);
  expect(window.attempts()[1].trace.notices).toEqual([expect.stringContaining('An image has changed')]);
  const { conversation, pictures } = window.history.open(window.host.session.conversation.id);
  expect([conversation.exchanges.map(({ images }) => images[0].width), pictures.size]).toEqual([[1280, 256], 2]);
});

test('after a crash in mid-answer, the steps so far are there and the question can be retried', async () => {
  const crashed = await windowThatAsked();
  crashed.engine.isHeld = ({ steps }) => steps[0]?.text === 'It is';
  await crashed.send({ type: 'ask', question: 'One?' });
  await expect.poll(() => crashed.history.search('it is').length, { timeout: 20_000 }).toBe(1);
  const next = openWindow(crashed);
  expect(next.attempts()).toMatchObject([{ state: 'failed', trace: { steps: [{ text: 'It is' }] } }]);
  await next.send({ type: 'retry', attempt: next.attempts()[0].id }).then(next.idle);
  expect(next.attempts()).toMatchObject([{ state: 'done', trace: { answer: 'It is 3.7%.' } }]);
});

test('two windows that go on with one conversation both keep what they asked', async () => {
  const one = await windowThatAsked('Shared?');
  const other = openWindow({ folder: one.folder, name: 'other' });
  await other.send({ type: 'reopen', id: one.host.session.conversation.id });
  await one.ask('Left?');
  await other.ask('Right?');
  await one.ask('Left again?');
  expect(storedQuestions(one)).toEqual([
    ['Shared?', 'Left?', 'Left again?'],
    ['Shared?', 'Right?'],
  ]);
  expect(other.host.session.banner.text).toContain('Another window');
});

test('editing an earlier question branches, and loses no later one', async () => {
  const window = await windowThatAsked('One?', 'Two?', 'Three?');
  const replacing = window.host.session.conversation.exchanges[1].id;
  await window.send({ type: 'ask', question: 'Zwei?', replacing }).then(window.idle);
  expect(questionsOf(window)).toEqual(['One?', 'Zwei?']);
  expect(storedQuestions(window)).toEqual([
    ['One?', 'Two?', 'Three?'],
    ['One?', 'Zwei?'],
  ]);
});

test.each([
  ['cut off', (text) => text.slice(0, 100), 'damaged'],
  ['with a region of no image', (text) => text.replaceAll('"image":0', '"image":7'), 'damaged'],
  ['of a later version', (text) => text.replace('"version":1', '"version":2'), 'newer ICoT'],
])('a file %s hides no other, is left as it is, and can be deleted', async (_, spoil, message) => {
  const window = await windowThatAsked('Spoilt?');
  const { id } = window.host.session.conversation;
  await window.host.start([fileAt(SAMPLE)]);
  await window.ask('Whole?');
  const path = join(window.folder, 'conversations', id, 'conversation.json');
  const spoilt = spoil(readFileSync(path, 'utf8'));
  writeFileSync(path, spoilt);
  const titles = () => window.history.search('').map(({ title }) => title);
  expect(titles().sort()).toEqual([expect.stringContaining(message), 'Whole?']);
  await window.send({ type: 'reopen', id });
  expect([window.host.session.banner.text, readFileSync(path, 'utf8')]).toEqual([
    expect.stringContaining(message),
    spoilt,
  ]);
  await window.send({ type: 'delete', id, query: '' });
  expect(titles()).toEqual(['Whole?']);
});

test('nothing is left of a deleted conversation, even one in mid-answer, or of an image that was never asked about', async () => {
  const window = await windowThatAsked();
  await window.host.start([fileAt(SAMPLE)]);
  window.engine.isHeld = () => true;
  await window.send({ type: 'ask', question: 'One?' });
  const [attempt] = window.attempts();
  await window.send({ type: 'delete', id: window.host.session.conversation.id, query: '' });
  await expect.poll(() => attempt.state).not.toBe('open');
  expect(readdirSync(join(window.folder, 'conversations'))).toEqual([]);
});

test('a history that cannot be written says so, and the answer still comes', async () => {
  const folder = scratchFolder(onTestFinished);
  writeFileSync(join(folder, 'conversations'), '');
  const window = openWindow({ folder });
  await window.host.start([fileAt(SAMPLE)]);
  await window.ask('One?');
  expect([window.attempts()[0].state, window.host.session.banner.text]).toEqual([
    'done',
    expect.stringContaining('cannot be saved'),
  ]);
});

test('a conversation stored in format 1 opens whole', async () => {
  const window = openWindow();
  const fixture = 'test/fixtures/conversation-1.json';
  const stored = JSON.parse(readFileSync(fixture, 'utf8'));
  cpSync(fixture, join(window.folder, 'conversations', stored.id, 'conversation.json'));
  expect(window.history.open(stored.id).conversation).toEqual(stored);
});
