import * as vscode from 'vscode';
import type { Loaded } from '../worker/loader';
import { withoutIcons } from './dialogs';

/** Shown while a model is in memory. */
export class ModelStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('icot.model', vscode.StatusBarAlignment.Right);

  constructor() {
    this.item.name = 'ICoT Model';
    this.item.command = 'icot.chooseModel';
  }

  show(loaded: Loaded | undefined): void {
    if (!loaded) return this.item.hide();
    const device = loaded.device.toUpperCase();
    this.item.text = `$(eye) ${withoutIcons(loaded.name.replace(/^.*\/|-Instruct$/g, ''))} · ${device}`;
    this.item.tooltip = `ICoT has ${loaded.name} loaded on the ${device}`;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
