import { html } from '../html';

/** The panel's page. It may load its own two files from `source`, and nothing else from anywhere. */
export function renderShell(folderUrl: string, source: string, place: 'side' | 'tab' = 'side'): string {
  const policy = `default-src 'none'; img-src data:; font-src data:; style-src ${source}; script-src ${source}`;
  return html`<!doctype html>
    <html lang="en" data-place="${place}">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>ICoT</title>
        <link rel="stylesheet" href="${folderUrl}/panel.css" />
      </head>
      <body><script src="${folderUrl}/main.js"></script></body>
    </html>`.source;
}
