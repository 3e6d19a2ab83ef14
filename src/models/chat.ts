import { Template } from '@huggingface/jinja';
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import type { Checkpoint } from '../hub/checkpoint';
import type { Cell, Content, Markup, Token, Turn } from './seam';

const tokenizerSchema = z.looseObject({
  added_tokens: z.array(z.looseObject({ id: z.int(), content: z.string(), special: z.boolean() })),
});
const tokenName = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const settingsSchema = z.looseObject({ eos_token: tokenName, chat_template: z.string().nullish() });

/** Stands in for content while the template renders, so that content can never be mistaken for markup. */
const SLOT = '\uE000';

export interface ChatStyle {
  /** What the template writes for an image. */
  imagePlaceholder: string;
  /** For a checkpoint that has none. */
  template?: string;
  /** Special tokens that end a turn, besides the tokenizer's own. */
  otherEndings?: string[];
  /** Names and ids that are markup, whether or not the tokenizer says so. */
  moreSpecialTokens?: [string, number][];
}

/** A checkpoint's tokenizer and chat template. */
export class Chat {
  private readonly plainText: Tokenizer;
  private readonly specialIds: Map<string, number>;
  private readonly special: Set<number>;
  private readonly specialPattern: RegExp;
  private readonly template: Template;
  private readonly endIds: (number | undefined)[];

  constructor(
    checkpoint: Checkpoint,
    private readonly style: ChatStyle,
  ) {
    const definition = checkpoint.json('tokenizer.json', tokenizerSchema);
    const settings = checkpoint.json('tokenizer_config.json', settingsSchema);
    const added = definition.added_tokens;
    const marked = added.filter(({ special }) => special).map(({ content, id }): [string, number] => [content, id]);
    this.specialIds = new Map([...marked, ...(style.moreSpecialTokens ?? [])]);
    this.special = new Set(this.specialIds.values());
    this.plainText = new Tokenizer(
      { ...definition, added_tokens: added.filter(({ id }) => !this.special.has(id)) },
      settings,
    );
    const escaped = [...this.specialIds.keys()].map((name) => name.replace(/[^\w]/g, '\\$&'));
    this.specialPattern = new RegExp(`(${escaped.join('|')})`);
    this.template = new Template(style.template ?? templateSource(checkpoint, settings.chat_template));
    this.endIds = [settings.eos_token, ...(style.otherEndings ?? [])].map((name) => this.specialIds.get(name));
  }

  prompt(turns: Turn[]): Token[] {
    const isOpen = turns.at(-1)?.role === 'assistant';
    const slots: Content[][] = [];
    // Templates expect images from the user only, so an assistant's turn passes through as one text.
    const messages = turns.map(({ role, content }) => ({
      role,
      content: (role === 'user' ? content.map((part) => [part]) : [trimStart(content)]).map((slot) => {
        slots.push(slot);
        return role === 'user' && typeof slot[0] !== 'string' ? { type: 'image' } : { type: 'text', text: SLOT };
      }),
    }));
    const rendered = this.template.render({ messages, add_generation_prompt: !isOpen });
    const between = rendered.replaceAll(this.style.imagePlaceholder, SLOT).split(SLOT);
    if (between.length !== slots.length + 1) throw new Error("This model's chat template drops part of the question.");
    const pieces = slots.flatMap((slot, index) => [{ markup: between[index] }, ...piecesOf(slot)]);
    return this.tokenize(isOpen ? pieces : [...pieces, { markup: between[slots.length] }]);
  }

  encode(content: Content[]): Token[] {
    return this.tokenize(piecesOf(content));
  }

  decode(ids: number[]): string {
    // A vocabulary is often padded with ids that are no token.
    const plain = ids.filter((id) => !this.special.has(id) && this.plainText.id_to_token(id) !== undefined);
    return plain.length ? this.plainText.decode(plain, { clean_up_tokenization_spaces: false }) : '';
  }

  endsTurn(id: number): boolean {
    return this.endIds.includes(id);
  }

  /** Neighbouring text is joined first: a token may span the template's last space and the question's first word. */
  private tokenize(pieces: (string | Markup | Cell)[]): Token[] {
    const runs: Token[][] = [];
    let text = '';
    const add = (...tokens: Token[]) => {
      runs.push(this.plainText.encode(text, { add_special_tokens: false }).ids, tokens);
      text = '';
    };
    for (const piece of pieces) {
      if (typeof piece === 'string') text += piece;
      else if ('features' in piece) add(piece);
      else {
        for (const part of piece.markup.split(this.specialPattern)) {
          const id = this.specialIds.get(part);
          if (id === undefined) text += part;
          else add(id);
        }
      }
    }
    add();
    return runs.flat();
  }
}

/** A model's first token holds the space that the template also writes. */
function trimStart(content: Content[]): Content[] {
  return typeof content[0] === 'string' ? content.with(0, content[0].trimStart()) : content;
}

function piecesOf(content: Content[]): (string | Markup | Cell)[] {
  return content.flatMap<string | Markup | Cell>((part) => (typeof part === 'string' ? part : part.fragments));
}

/** transformers has kept the template in three places over time. */
function templateSource(checkpoint: Checkpoint, fromTokenizer?: string | null): string {
  if (checkpoint.hasFile('chat_template.jinja')) return checkpoint.text('chat_template.jinja');
  if (fromTokenizer && !checkpoint.hasFile('chat_template.json')) return fromTokenizer;
  return checkpoint.json('chat_template.json', z.object({ chat_template: z.string() })).chat_template;
}
