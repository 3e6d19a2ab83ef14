import MarkdownIt from 'markdown-it';
import { Html } from './html';

type Parser = InstanceType<typeof MarkdownIt>;

function withTableMarkup(parser: Parser): Parser {
  const { rules } = parser.renderer;
  // A wide table scrolls, and the keyboard must be able to scroll it.
  rules.table_open = () => '<table tabindex="0">';
  // The panel's policy allows no style attribute.
  rules.th_open = rules.td_open = (tokens, index) => {
    const side = /left|center|right/.exec(String(tokens[index].attrGet('style')))?.[0];
    return `<${tokens[index].tag}${side ? ` align="${side}"` : ''}>`;
  };
  return parser;
}

/** As GitHub reads a comment. */
const permissive = withTableMarkup(new MarkdownIt({ html: true, breaks: true }));

/**
 * A model reads its text off a picture that anyone may have made, so it gets no HTML, no images and no links: an address
 * is shown as it was written. Backslashes and entities stay too, since in a screenshot they are paths and code.
 */
const safe = withTableMarkup(
  new MarkdownIt({ breaks: true }).disable(['image', 'link', 'autolink', 'reference', 'escape', 'entity', 'lheading']),
);

// For the same reason `__init__` and `2*3*4` are not emphasis.
safe.core.ruler.push('literal_marks', ({ tokens }) => {
  for (const inline of tokens.map(({ children }) => children ?? [])) {
    const areLiteral: boolean[] = [];
    inline.forEach((token, index) => {
      if (!/^(em|strong)_/.test(token.type)) return;
      const followsWord = index > 0 && /[\w)/]$/.test(inline[index - 1].content);
      if (token.nesting === 1) areLiteral.push(token.markup.startsWith('_') || followsWord);
      if (token.nesting === 1 ? areLiteral.at(-1) : areLiteral.pop()) {
        Object.assign(token, { type: 'text', content: token.markup });
      }
    });
  }
});

export function renderMarkdown(text: string): Html {
  const source = text.trim();
  // On its own, "31." is an answer and not an empty list.
  return new Html(source.includes('\n') ? safe.render(source) : `<p>${safe.renderInline(source)}</p>\n`);
}

/** Markdown that any renderer shows as the panel does. Where the text itself would not be, that is one line of HTML. */
export function portableMarkdown(text: string): string {
  const { source } = renderMarkdown(text);
  const readsAlike = !text.includes('@') && permissive.render(`${text}\n\n.`) === `${source}<p>.</p>\n`;
  const oneLine = source.trim().replaceAll('<br>\n', '<br>').replaceAll('\n', '&#10;');
  return readsAlike ? text : `<div>${oneLine.replaceAll('@', '@&#8288;')}</div>`;
}
