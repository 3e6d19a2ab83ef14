/** Markup that is safe to put in a page. Only `html` makes it, so all other text is escaped. */
export class Html {
  constructor(readonly source: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

function markupOf(part: Part): string {
  if (part instanceof Html) return part.source;
  if (Array.isArray(part)) return part.map(markupOf).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(literals: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(literals.reduce((source, literal, index) => source + markupOf(parts[index - 1]) + literal));
}
