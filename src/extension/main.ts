import * as vscode from 'vscode';

import { messageOf } from '../errors';
import { Engine } from '../worker/engine';
import { Conversation } from './conversation';
import { currentPicks, currentSettings, pick } from './configuration';
import { chooseImage, imageMeantBy, readImage } from './images';
import type { FromView } from './protocol';
import { PanelView, VIEW_ID } from './view';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('ICoT', { log: true });
  const engine = new Engine(context.asAbsolutePath('dist/worker.js'));
  const view = new PanelView(
    vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview'),
    (message) => void receive(message).catch((error) => vscode.window.showErrorMessage(messageOf(error))),
  );
  const conversation = new Conversation({
    engine,
    readSettings: currentSettings,
    post: (message) => view.post(message),
    log: (message) => log.info(message),
  });

  const showPicks = () => view.post({ type: 'picks', picks: currentPicks() });

  async function open(uri: vscode.Uri | undefined): Promise<void> {
    if (!uri) return;
    await Promise.all([vscode.commands.executeCommand(`${VIEW_ID}.focus`), conversation.open(() => readImage(uri))]);
    view.focusQuestion();
  }

  async function receive(message: FromView): Promise<void> {
    switch (message.type) {
      case 'ready':
        showPicks();
        return conversation.replay();
      case 'pick':
        return pick(message.setting, message.value).finally(showPicks);
      case 'ask':
        return conversation.ask(message.question, message.detail);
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
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('icot') && showPicks()),
    vscode.window.registerWebviewViewProvider(VIEW_ID, view),
    vscode.commands.registerCommand('icot.ask', async (target: unknown) => open(await imageMeantBy(target))),
    new vscode.Disposable(() => {
      conversation.stop();
      engine[Symbol.dispose]();
    }),
  );
}
