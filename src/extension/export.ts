import { posix } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../errors';
import { EXPORTS } from '../panel/exports';
import type { PanelHost } from '../panel/host';

export async function exportConversation(host: PanelHost): Promise<void> {
  const { conversation, album } = host.session;
  if (conversation.exchanges.length === 0)
    throw new InputError('There is nothing to export yet. Ask a question first.');
  const format = await vscode.window.showQuickPick(EXPORTS, { title: 'Export Conversation' });
  if (!format) return;
  const stem = posix.parse(conversation.exchanges[0].images.at(0)?.name ?? 'conversation').name;
  const folder = vscode.workspace.workspaceFolders?.[0].uri;
  const target = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, `${stem}-icot.${format.extension}`),
    filters: { [format.label]: [format.extension] },
  });
  if (!target) return;
  const name = posix.basename(target.path);
  for (const [path, content] of await format.make(conversation, album, name)) {
    await vscode.workspace.fs.writeFile(vscode.Uri.joinPath(target, '..', path), Buffer.from(content));
  }
  host.show({ kind: 'notice', text: `Exported to ${name}.` });
}
