import type { Correction, Exchange as Recalled } from '../reasoning/question';
import type { Settings } from '../settings';
import type { Region, Trace } from '../trace';
import type { ImageInfo } from '../worker/protocol';

/** An image of a conversation, which keeps its own copy under the hash of its bytes. */
export interface KeptImage extends ImageInfo {
  hash: string;
}

/** One run of a question. It is `open` while it waits or runs, and `cancelled` if it was stopped before the model began. */
export interface Attempt {
  id: string;
  state: 'open' | 'done' | 'cancelled' | 'failed';
  /** Absent if they could not be read. */
  settings?: Settings;
  corrections: Correction[];
  trace?: Trace;
  error?: string;
}

export interface Exchange {
  id: string;
  question: string;
  images: KeptImage[];
  region?: Region;
  /** Later questions build on the first. A second is for comparison. */
  attempts: Attempt[];
}

/** Stored and exported as it is, so a change of meaning takes a new version and a migration in `history.ts`. */
export interface Conversation {
  version: 1;
  id: string;
  /** Counts the saves, by which a window sees that another has written. */
  revision: number;
  updatedAt: string;
  /** What the next question is about. */
  images: KeptImage[];
  exchanges: Exchange[];
}

export function newConversation(): Conversation {
  const updatedAt = new Date().toISOString();
  return { version: 1, id: crypto.randomUUID(), revision: 0, updatedAt, images: [], exchanges: [] };
}

/** Each image once, whether it is still in use or only an earlier question's. */
export function allImages({ images, exchanges }: Conversation): KeptImage[] {
  const all = [...exchanges.flatMap((exchange) => exchange.images), ...images];
  return [...new Map(all.map((image) => [image.hash, image])).values()];
}

export const startsWith = (images: KeptImage[], first: KeptImage[]): boolean =>
  first.every(({ hash }, index) => images.at(index)?.hash === hash);

export function findAttempt(conversation: Conversation, id?: string): [Exchange, Attempt] | undefined {
  for (const exchange of conversation.exchanges) {
    const attempt = exchange.attempts.find((candidate) => candidate.id === id);
    if (attempt) return [exchange, attempt];
  }
  return undefined;
}

/** What the model is told of earlier questions. An answer about pixels that are no longer there would mislead it. */
export function recallable(exchanges: Exchange[], images: KeptImage[]): { earlier: Recalled[]; notice?: string } {
  const answered = exchanges.filter(({ attempts }) => attempts[0].trace?.answer);
  const kept = answered.filter((exchange) => startsWith(images, exchange.images));
  const earlier = kept.map(({ question, region, images, attempts }) => ({
    question,
    answer: attempts[0].trace?.answer ?? '',
    imageCount: images.length,
    region,
  }));
  const notice = 'An image has changed or was removed, so this answer was written without the earlier ones about it.';
  return { earlier, notice: kept.at(-1) === answered.at(-1) ? undefined : notice };
}
