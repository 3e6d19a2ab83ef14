// The only importer of the toolkit, which is archived upstream and will have to be replaced.
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeTextArea,
} from '@vscode/webview-ui-toolkit';
import { html, type Html } from './html';

export function registerControls(): void {
  provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeDropdown(), vsCodeOption(), vsCodeTextArea());
}

/** A control adds attributes to itself, which a redraw must leave alone. */
export const isControl = (element: Element): boolean => element.localName.startsWith('vscode-');

export function button(action: string, label: string, appearance: 'primary' | 'secondary' = 'primary'): Html {
  return html`<vscode-button id="${action}" data-action="${action}" appearance="${appearance}">${label}</vscode-button>`;
}

export function dropdown(id: string, label: string, choices: readonly string[]): Html {
  const options = choices.map((choice) => html`<vscode-option value="${choice}">${choice}</vscode-option>`);
  return html`<vscode-dropdown id="${id}" position="above" aria-label="${label}" title="${label}">${options}</vscode-dropdown>`;
}

export function textArea(id: string, label: string): Html {
  return html`<vscode-text-area id="${id}" rows="2" aria-label="${label}" placeholder="${label}"></vscode-text-area>`;
}
