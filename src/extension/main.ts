import * as vscode from 'vscode';
import { readSettings, type Settings, SETTINGS } from '../settings';
import { Engine } from '../worker/engine';
import { Conversation } from './conversation';
import { chooseImage, imageMeantBy, readImage } from './images';
import type { FromView } from './protocol';
import { PanelView, VIEW_ID } from './view';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('ICoT', { log: true });
  const engine = new Engine(context.asAbsolutePath('dist/worker.js'));
  const view = new PanelView(
    vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview'),
    (message) => void receive(message),
  );
  const conversation = new Conversation({
    engine,
    readSettings: currentSettings,
    post: (message) => view.post(message),
    log: (message) => log.info(message),
  });

  async function open(uri: vscode.Uri | undefined): Promise<void> {
    if (!uri) return;
    await Promise.all([vscode.commands.executeCommand(`${VIEW_ID}.focus`), conversation.open(() => readImage(uri))]);
    view.focusQuestion();
  }

  async function receive(message: FromView): Promise<void> {
    switch (message.type) {
      case 'ready':
        return conversation.replay();
      case 'ask':
        return conversation.ask(message.question);
      case 'download':
        return conversation.allowDownload();
      case 'stop':
        return conversation.stop();
      case 'choose':
        return open(await chooseImage());
    }
  }

  context.subscriptions.push(
    log,
    vscode.window.registerWebviewViewProvider(VIEW_ID, view),
    vscode.commands.registerCommand('icot.ask', async (target: unknown) => open(await imageMeantBy(target))),
    new vscode.Disposable(() => {
      conversation.stop();
      engine[Symbol.dispose]();
    }),
  );
}

function currentSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration('icot');
  return readSettings(
    (name) => (SETTINGS[name].flagOnly ? undefined : configuration.get(name)),
    (name) => `The setting icot.${name}`,
  );
}
