import * as vscode from 'vscode';
import { renderShell } from '../../webview/panel/shell';
import type { Post } from '../panel/host';
import type { FromView, ToView } from '../panel/protocol';

const SIDE_VIEW = 'icot.panel';
const EDITOR_TAB = 'icot.editor';

/** The side view and the editor tab. They show the same conversation. */
export class Views {
  private side: vscode.WebviewView | undefined;
  private tab: vscode.WebviewPanel | undefined;
  /** A hidden page is destroyed, and says "ready" again when it is back. */
  private readonly ready = new Set<vscode.Webview>();
  private undelivered: ToView | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly onMessage: (message: FromView, reply: Post) => void,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(SIDE_VIEW, {
        resolveWebviewView: (view) => {
          this.side = view;
          view.onDidDispose(() => (this.side = undefined));
          this.serve(view, view.onDidChangeVisibility);
        },
      }),
      vscode.window.registerWebviewPanelSerializer(EDITOR_TAB, {
        deserializeWebviewPanel: (tab) => Promise.resolve(this.adopt(tab)),
      }),
    );
  }

  post(message: ToView): void {
    for (const webview of this.ready) void webview.postMessage(message);
  }

  async reveal(): Promise<void> {
    if (this.tab?.visible) this.tab.reveal();
    else await vscode.commands.executeCommand(`${SIDE_VIEW}.focus`);
  }

  /** To the view that `reveal` shows, now or when its page has loaded. */
  tell(message: ToView): void {
    const webview = (this.tab?.visible ? this.tab : this.side)?.webview;
    if (webview && this.ready.has(webview)) void webview.postMessage(message);
    else this.undelivered = message;
  }

  openInEditor(): void {
    if (this.tab) this.tab.reveal();
    else this.adopt(vscode.window.createWebviewPanel(EDITOR_TAB, 'ICoT', vscode.ViewColumn.Active));
  }

  private adopt(tab: vscode.WebviewPanel): void {
    this.tab = tab;
    tab.iconPath = vscode.Uri.joinPath(this.extension, 'media', 'icon.png');
    tab.onDidDispose(() => (this.tab = undefined));
    this.serve(tab, tab.onDidChangeViewState);
  }

  private serve(view: vscode.WebviewView | vscode.WebviewPanel, onDidChange: vscode.Event<unknown>): void {
    const { webview } = view;
    const assets = vscode.Uri.joinPath(this.extension, 'dist', 'webview');
    const reply: Post = (message) => void (this.ready.has(webview) && webview.postMessage(message));
    view.onDidDispose(() => this.ready.delete(webview));
    onDidChange(() => view.visible || this.ready.delete(webview));
    webview.onDidReceiveMessage((message: FromView) => {
      this.ready.add(webview);
      this.onMessage(message, reply);
      if (this.undelivered) reply(this.undelivered);
      this.undelivered = undefined;
    });
    webview.options = { enableScripts: true, localResourceRoots: [assets] };
    webview.html = renderShell(
      webview.asWebviewUri(assets).toString(),
      webview.cspSource,
      view === this.tab ? 'tab' : 'side',
    );
  }
}
