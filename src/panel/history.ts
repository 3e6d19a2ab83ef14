import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lockSync } from 'proper-lockfile';
import { z } from 'zod';
import { codeOf, InputError } from '../errors';
import { readStored, writeWhole } from '../stored-file';
import { allImages, type Conversation } from './conversation';
import { conversationSchema } from './schema';

const FILE = 'conversation.json';
const ID = /^[\da-f-]{36}$/;
const INTERRUPTED = 'The window was closed before this answer was finished.';

export interface HistoryEntry {
  id: string;
  updatedAt: string;
  title: string;
  imageNames: string[];
  questionCount: number;
  isReadable: boolean;
}

/** Stored conversations: a folder each, with its JSON and its pictures. Every window works on the same ones. */
export class History {
  constructor(private readonly folder: string) {}

  /** Newest first. Each word must occur in a question, a step, an answer or an image's name. */
  search(query: string): HistoryEntry[] {
    const fold = (text: string) => text.normalize('NFKC').toLowerCase();
    const words = fold(query).split(/\s+/).filter(Boolean);
    const ids = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => ID.test(name)) : [];
    return ids
      .flatMap((id) => {
        const conversation = this.read(id);
        if (!conversation) return words.length > 0 ? [] : this.unreadableEntry(id);
        const text = fold(textOf(conversation));
        const isWanted = conversation.exchanges.length > 0 && words.every((word) => text.includes(word));
        return isWanted ? entryOf(conversation) : [];
      })
      .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  has(id: string): boolean {
    return existsSync(this.pathOf(id, FILE));
  }

  /** A picture that is lost is left out, so that the text can still be read. */
  open(id: string): { conversation: Conversation; pictures: Map<string, Uint8Array> } {
    const conversation = this.read(id);
    if (!conversation) throw new InputError(this.has(id) ? this.whyUnreadable(id) : 'That conversation was deleted.');
    for (const attempt of conversation.exchanges.flatMap(({ attempts }) => attempts)) {
      if (attempt.state === 'open') Object.assign(attempt, { state: 'failed', error: INTERRUPTED });
    }
    const hashes = allImages(conversation)
      .map(({ hash }) => hash)
      .filter((hash) => existsSync(this.pathOf(id, hash)));
    return { conversation, pictures: new Map(hashes.map((hash) => [hash, readFileSync(this.pathOf(id, hash))])) };
  }

  /** Gives false, and writes nothing, if another window has saved this conversation since this one did or read it. */
  save(conversation: Conversation, pictures: ReadonlyMap<string, Uint8Array>): boolean {
    const { id, revision } = conversation;
    mkdirSync(this.pathOf(id), { recursive: true });
    let release: () => void;
    try {
      release = lockSync(this.pathOf(id), { onCompromised: () => undefined });
    } catch (error) {
      if (codeOf(error) === 'ELOCKED') return false;
      throw error;
    }
    try {
      const stored = readStored(this.pathOf(id, FILE), z.object({ revision: z.int() }));
      if (this.has(id) && stored?.revision !== revision) return false;
      const hashes = allImages(conversation).map(({ hash }) => hash);
      for (const [hash, bytes] of pictures) {
        if (hashes.includes(hash) && !existsSync(this.pathOf(id, hash))) writeWhole(this.pathOf(id, hash), bytes);
      }
      const stamp = { revision: revision + 1, updatedAt: new Date().toISOString() };
      writeWhole(this.pathOf(id, FILE), JSON.stringify({ ...conversation, ...stamp }));
      Object.assign(conversation, stamp);
      // An image that was removed before any question is not kept behind the person's back.
      for (const name of readdirSync(this.pathOf(id))) {
        if (name !== FILE && !hashes.includes(name)) rmSync(this.pathOf(id, name), { recursive: true, force: true });
      }
      return true;
    } finally {
      release();
    }
  }

  delete(id: string): void {
    rmSync(this.pathOf(id), { recursive: true, force: true });
  }

  /** Unless another window has asked something in it meanwhile. */
  deleteIfUnused(id: string): void {
    if (this.read(id)?.exchanges.length === 0) this.delete(id);
  }

  private read(id: string): Conversation | undefined {
    const conversation = readStored(this.pathOf(id, FILE), conversationSchema);
    return conversation && { ...conversation, id };
  }

  private unreadableEntry(id: string): HistoryEntry[] {
    const updatedAt = statSync(this.pathOf(id, FILE), { throwIfNoEntry: false })?.mtime.toISOString();
    const rest = { id, imageNames: [], questionCount: 0, isReadable: false };
    return updatedAt ? [{ ...rest, updatedAt, title: this.whyUnreadable(id) }] : [];
  }

  private whyUnreadable(id: string): string {
    const isNewer = readStored(this.pathOf(id, FILE), z.object({ version: z.number().gt(1) }));
    return isNewer ? 'This conversation needs a newer ICoT. Update the extension.' : 'This conversation is damaged.';
  }

  private pathOf(id: string, name = ''): string {
    if (!ID.test(id)) throw new Error('That is no conversation.');
    return join(this.folder, id, name);
  }
}

function textOf(conversation: Conversation): string {
  const said = conversation.exchanges.flatMap(({ question, attempts }) => [
    question,
    ...attempts.flatMap(({ trace }) => (trace ? [trace.answer, ...trace.steps.map(({ text }) => text)] : [])),
  ]);
  return [...allImages(conversation).map(({ name }) => name), ...said].join('\n');
}

function entryOf(conversation: Conversation): HistoryEntry {
  const { id, updatedAt, exchanges } = conversation;
  const imageNames = [...new Set(allImages(conversation).map(({ name }) => name))];
  const title = exchanges[0].question.slice(0, 200);
  return { id, updatedAt, title, imageNames, questionCount: exchanges.length, isReadable: true };
}
