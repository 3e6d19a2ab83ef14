import { join } from 'node:path';
import * as vscode from 'vscode';
import { Engines } from '../panel/engines';
import { History } from '../panel/history';
import { PanelHost } from '../panel/host';
import { Engine } from '../worker/engine';
import { registerCommands } from './commands';
import { currentPicks, currentSettings, idleLimitMs, pick } from './configuration';
import { confirm } from './dialogs';
import { chooseImages, sourceOf } from './images';
import { chooseModel } from './model-picker';
import { ModelStatus } from './status';
import { HubToken } from './token';
import { registerTool } from './tool';
import { Views } from './views';

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, globalStorageUri, storageUri = globalStorageUri } = context;
  const log = vscode.window.createOutputChannel('ICoT', { log: true });
  const status = new ModelStatus();
  const worker = context.asAbsolutePath('dist/worker.js');
  const token = new HubToken(context.secrets);
  const engines = new Engines(new Engine(worker, () => token.read()), new Engine(worker), {
    idleLimitMs,
    onLoaded(loaded) {
      status.show(loaded);
      log.info(loaded ? `Loaded ${loaded.name}.` : 'Unloaded the model.');
    },
  });
  const views = new Views(extensionUri, (message, reply) => void host.receive(message, reply));
  const host = new PanelHost({
    engines,
    history: new History(join(globalStorageUri.fsPath, 'conversations')),
    bookmarkPath: join(storageUri.fsPath, 'open-conversation.json'),
    sample: sourceOf(vscode.Uri.joinPath(extensionUri, 'media', 'sample.png')),
    readSettings: currentSettings,
    picks: currentPicks,
    pick,
    post: (message) => views.post(message),
    log: (message) => log.info(message),
    sourceOf: (uri) => sourceOf(vscode.Uri.parse(uri)),
    chooseImages: async () => (await chooseImages()).map(sourceOf),
    chooseModel: () => chooseModel(engines, token),
    confirmDeletion: () => confirm('Delete this conversation?', 'Its copies of the pictures go too.', 'Delete'),
    copy: async (text) => vscode.env.clipboard.writeText(text),
  });

  context.subscriptions.push(
    new vscode.Disposable(() => {
      host.session.end();
      engines[Symbol.dispose]();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('icot') && host.showPicks()),
    views.register(),
    registerCommands({ host, views, engines, token, log }),
    registerTool(engines),
    status,
    log,
  );
}
