import * as vscode from 'vscode';
import type { Engines } from '../panel/engines';
import type { PanelHost } from '../panel/host';
import { exportConversation } from './export';
import { imagesMeantBy, sourceOf } from './images';
import { chooseModel } from './model-picker';
import type { HubToken } from './token';
import type { Views } from './views';

interface Parts {
  host: PanelHost;
  views: Views;
  engines: Engines;
  token: HubToken;
  log: vscode.OutputChannel;
}

export function registerCommands({ host, views, engines, token, log }: Parts): vscode.Disposable {
  async function start(uris: vscode.Uri[]): Promise<void> {
    await Promise.all([views.reveal(), host.start(uris.map(sourceOf))]);
    views.tell({ type: 'focus' });
  }

  const commands: Record<string, (...args: unknown[]) => Promise<void> | void> = {
    async ask(clicked, selected) {
      const uris = await imagesMeantBy(clicked, selected);
      if (uris.length > 0) await start(uris);
    },
    async trySample() {
      const [, draft] = await Promise.all([views.reveal(), host.startSample()]);
      views.tell({ type: 'focus', draft });
    },
    async showHistory() {
      await views.reveal();
      views.tell({ type: 'showHistory' });
    },
    newConversation: () => start([]),
    openInEditor: () => views.openInEditor(),
    export: () => exportConversation(host),
    chooseModel: () => chooseModel(engines, token),
    setToken: () => token.ask(),
    showLog: () => log.show(),
  };
  const register = ([name, run]: [string, (typeof commands)[string]]) =>
    vscode.commands.registerCommand(`icot.${name}`, (...args: unknown[]) =>
      host.guarded(async () => {
        try {
          await run(...args);
        } catch (error) {
          await views.reveal();
          throw error;
        }
      }),
    );
  return vscode.Disposable.from(...Object.entries(commands).map(register));
}
