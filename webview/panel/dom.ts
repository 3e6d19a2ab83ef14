import morphdom from 'morphdom';
import type { Html } from '../html';
import { type Field, isControl } from './controls';

export const byId = (id: string) => document.getElementById(id) as Field;

/** A `data-` attribute of the element, or of the nearest one around it that has it. */
export function dataAround(element: Element, name: string): string | undefined {
  return element.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? undefined;
}

export type Actions = Record<string, (target: Element) => void>;

const drawn = new WeakMap<Element, string>();

/** Changes only what differs, so that focus, scroll position and selection stay. */
export function redraw(element: Element, { source }: Html): void {
  if (drawn.get(element) === source) return;
  drawn.set(element, source);
  morphdom(element, `<div>${source}</div>`, {
    childrenOnly: true,
    onBeforeElUpdated(present, wanted) {
      // What the reader has unfolded stays so.
      if (present instanceof HTMLDetailsElement) wanted.toggleAttribute('open', present.open);
      present.childNodes.forEach((node, index) => growText(node, wanted.childNodes[index]));
      return !isControl(present);
    },
  });
}

/** Setting a text anew would drop a selection within it. */
function growText(present: Node, wanted: Node | undefined): void {
  if (present instanceof Text && wanted instanceof Text && wanted.data.startsWith(present.data)) {
    present.appendData(wanted.data.slice(present.length));
  }
}

/** Gives each item an element of its own, so that a long list costs nothing where it has not changed. */
export function redrawList(list: Element, items: Html[]): void {
  while (list.children.length > items.length) list.lastElementChild?.remove();
  while (list.children.length < items.length) list.append(document.createElement('article'));
  items.forEach((item, index) => redraw(list.children[index], item));
}

/** Tells a screen reader. */
export function announce(text: string): void {
  if (byId('announcer').textContent !== text) byId('announcer').textContent = text;
}
