import * as vscode from 'vscode';
import type { FromView, ToView } from './protocol';

export const VIEW_ID = 'icot.panel';

/** The side panel's host side: it serves the page and carries messages. */
export class PanelView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private isReady = false;
  private wantsFocus = false;

  constructor(
    private readonly assets: vscode.Uri,
    private readonly onMessage: (message: FromView) => void,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.isReady = false;
    view.onDidDispose(() => (this.view = undefined));
    view.onDidChangeVisibility(() => (this.isReady &&= view.visible));
    view.webview.onDidReceiveMessage((message: FromView) => {
      this.isReady ||= message.type === 'ready';
      this.onMessage(message);
      if (this.wantsFocus) this.focusQuestion();
    });
    view.webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    view.webview.html = this.page(view.webview);
  }

  post(message: ToView): void {
    void this.view?.webview.postMessage(message);
  }

  /** Puts the cursor in the question box, now or when the page has loaded. */
  focusQuestion(): void {
    this.wantsFocus = !this.isReady;
    if (this.isReady) this.post({ type: 'focus' });
  }

  private page(webview: vscode.Webview): string {
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.assets, name)).toString();
    const policy = `default-src 'none'; img-src data:; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    return `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <title>ICoT</title>
          <link rel="stylesheet" href="${asset('panel.css')}">
        </head>
        <body><script src="${asset('main.js')}"></script></body>
      </html>`;
  }
}
