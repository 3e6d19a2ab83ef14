import * as vscode from 'vscode';
import { confirm } from './dialogs';

const KEY = 'huggingFaceToken';

/** A Hugging Face token, for gated and private models, in VS Code's secret storage. */
export class HubToken {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  read(): Thenable<string | undefined> {
    return this.secrets.get(KEY);
  }

  async ask(): Promise<void> {
    const prompt =
      'A token with read access, from huggingface.co/settings/tokens. Leave it empty to forget the stored one.';
    const token = await vscode.window.showInputBox({
      title: 'Hugging Face Token',
      prompt,
      password: true,
      ignoreFocusOut: true,
    });
    if (token !== undefined) await (token.trim() ? this.secrets.store(KEY, token.trim()) : this.secrets.delete(KEY));
  }

  /** Gives false if the person backs out. */
  async prepareForGated(id: string, licence: string): Promise<boolean> {
    if (process.env.HF_TOKEN || (await this.read())) return true;
    const detail = `Its terms are the ${licence}, which limits what it may be used for. Read and accept them at huggingface.co/${id}, then enter a token of that account. The token is sent to Hugging Face only.`;
    if (await confirm(`${id} is gated.`, detail, 'Enter Token')) await this.ask();
    return (await this.read()) !== undefined;
  }
}
