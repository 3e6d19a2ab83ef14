import * as vscode from 'vscode';
import { formatBytes } from '../progress';
import type { Consent } from '../worker/fetching';

/** A modal's text is shown as it is, where a notification would make links of it. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showInformationMessage(question, { modal: true, detail }, action)) === action;
}

export async function confirmDownload({ model, bytes, licence }: Consent): Promise<void> {
  const detail = `It is a one-time download of ${formatBytes(bytes)} from Hugging Face. Its licence is ${licence}. Your images stay on this machine.`;
  if (!(await confirm(`ICoT needs the model ${model}.`, detail, 'Download'))) throw new vscode.CancellationError();
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const stopper = new AbortController();
  token.onCancellationRequested(() => stopper.abort());
  return token.isCancellationRequested ? AbortSignal.abort() : stopper.signal;
}

/** Labels and the status bar would draw `$(name)` as an icon. */
export const withoutIcons = (text: string): string => text.replaceAll('$(', '\\$(');
