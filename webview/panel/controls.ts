// The only importer of the toolkit, which is archived upstream and will have to be replaced.
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeTextArea,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { html, type Html } from '../html';

export type Field = HTMLElement & { value: string };

export function registerControls(): void {
  const controls = [vsCodeButton(), vsCodeDropdown(), vsCodeOption(), vsCodeTextArea(), vsCodeTextField()];
  provideVSCodeDesignSystem().register(...controls);
}

/** A control adds attributes to itself, which a redraw must leave alone. */
export const isControl = (element: Element): boolean => element.localName.startsWith('vscode-');

/** Since a redraw leaves it alone, only an id of its own keeps it from being taken for another. */
export function button(action: string, label: string, appearance: 'primary' | 'secondary', id = action): Html {
  return html`<vscode-button id="${id}" data-action="${action}" appearance="${appearance}">${label}</vscode-button>`;
}

export const icon = (name: string): Html => html`<span class="codicon codicon-${name}" aria-hidden="true"></span>`;

export function iconButton(action: string, name: string, label: string, attributes?: Html): Html {
  return html`<button class="icon" data-action="${action}" aria-label="${label}" title="${label}" ${attributes}>${icon(name)}</button>`;
}

export function dropdown(id: string, label: string, choices: readonly string[]): Html {
  const options = choices.map((choice) => html`<vscode-option value="${choice}">${choice}</vscode-option>`);
  return html`<vscode-dropdown id="${id}" position="above" aria-label="${label}" title="${label}">${options}</vscode-dropdown>`;
}

export function textArea(id: string, label: string): Html {
  return html`<vscode-text-area id="${id}" rows="2" aria-label="${label}" placeholder="${label}"></vscode-text-area>`;
}

/** The element within a text area that has the caret. */
export const innerTextArea = (field: Field) => field.shadowRoot?.querySelector('textarea') ?? undefined;

export function textField(id: string, label: string): Html {
  return html`<vscode-text-field id="${id}">${label}</vscode-text-field>`;
}
