import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, onTestFinished } from 'vitest';
import { decodeImage } from '../../src/image/decode';
import { Engines } from '../../src/panel/engines';
import { History } from '../../src/panel/history';
import { PanelHost } from '../../src/panel/host';
import { reason } from '../../src/reasoning/reason';
import { Scene } from '../../src/reasoning/scene';
import { readSettings } from '../../src/settings';
import { applyEvent, startTrace } from '../../src/trace';
import { Engine } from '../../src/worker/engine';
import { SAMPLE, scratchFolder } from './cli.mjs';
import { on, say, scriptedModel, words } from './scripted-model.mjs';

export const fileAt = (path) => async () => ({ name: basename(path), bytes: readFileSync(path) });

const pictureEngine = new Engine(resolve('dist/worker.js'));
afterAll(() => pictureEngine[Symbol.dispose]());

/** The real methods on a scripted model, whose `reply` a test sets, and which waits at each event while `isHeld` says so. */
function scriptedEngine() {
  const engine = {
    reply: 'It is 3.7%.',
    questions: [],
    isHeld: () => false,
    before: () => undefined,
    readAhead: async () => undefined,
    async ask(question, settings, listener) {
      engine.questions.push({ ...question, settings });
      await engine.before(listener);
      const model = scriptedModel({ next: say(...words(engine.reply)), attend: on(21) });
      const pictures = await Promise.all(question.images.map(decodeImage));
      const images = pictures.map(({ width, height }, index) => ({ name: question.images[index].name, width, height }));
      const { method, detail } = settings;
      let trace = startTrace({ question: question.text, method, detail, model: 'scripted', device: 'cpu', images }, 0);
      const scenes = pictures.map((picture) => new Scene(picture));
      for await (const event of reason(model, { ...question, images: scenes }, settings, listener.stop)) {
        listener.onTrace((trace = applyEvent(trace, event)));
        while (engine.isHeld(trace) && !listener.stop.aborted) await new Promise((wake) => setTimeout(wake, 10));
        if (listener.stop.aborted) break;
      }
      if (!trace.finish) listener.onTrace((trace = applyEvent(trace, { type: 'finish', finish: 'stopped' })));
      return trace;
    },
    [Symbol.dispose]() {},
  };
  return engine;
}

/** One window's panel host. Windows that are given the same folder share their history. */
export function openWindow({ folder = scratchFolder(onTestFinished), name = 'window', post = () => undefined } = {}) {
  const engine = scriptedEngine();
  const history = new History(join(folder, 'conversations'));
  const settings = { method: 'icot', search: 'none', model: 'auto', patchCount: 'auto', signalToken: '\\n' };
  const editor = {
    engines: new Engines(engine, pictureEngine, { idleLimitMs: () => 0, onLoaded() {} }),
    history,
    bookmarkPath: join(folder, `${name}.json`),
    sample: fileAt(SAMPLE),
    post,
    log() {},
    readSettings: () => readSettings((setting) => settings[setting], String),
    picks: () => ({ ...settings }),
    pick: async (setting, value) => void (settings[setting] = value),
    sourceOf: (uri) => fileAt(fileURLToPath(uri)),
    chooseImages: async () => [fileAt(SAMPLE)],
    chooseModel: async () => undefined,
    confirmDeletion: async () => true,
    copy: async (text) => void (editor.clipboard = text),
  };
  const host = new PanelHost(editor);
  const attempts = () => host.session.conversation.exchanges.flatMap((exchange) => exchange.attempts);
  const idle = () =>
    expect.poll(() => attempts().some(({ state }) => state === 'open'), { timeout: 20_000 }).toBe(false);
  const send = (message) => host.receive(message, post);
  const ask = (question) => send({ type: 'ask', question }).then(idle);
  onTestFinished(() => {
    host.session.end();
    host.session.answerer.stopAll();
  });
  return { host, editor, engine, history, settings, folder, attempts, idle, send, ask };
}
