import { z } from 'zod';
import { messageOf } from '../errors';
import type { Box } from '../image/box';
import { Queue } from '../queue';
import { readStored, writeWhole } from '../stored-file';
import type { ImageSource } from './album';
import { allImages, findAttempt } from './conversation';
import type { FromView, PickedSetting, Picks, ToView } from './protocol';
import { Session, type SessionListener, type Surroundings } from './session';

export type Post = (message: ToView) => void;

/** What the panel needs of the editor. */
export interface Editor extends Surroundings {
  /** To every view. */
  post: Post;
  /** A file that remembers which conversation this window has open. */
  bookmarkPath: string;
  sample: ImageSource;
  picks(): Picks;
  pick(setting: PickedSetting, value: string): Promise<void>;
  sourceOf(uri: string): ImageSource;
  chooseImages(): Promise<ImageSource[]>;
  chooseModel(): Promise<void>;
  confirmDeletion(): Promise<boolean>;
  copy(text: string): Promise<void>;
}

const SAMPLE_QUESTION = 'What is the error rate?';

/** The panel's host side: it holds the open conversation, and does what the views ask. */
export class PanelHost {
  session: Session;
  private isOpening = false;
  private bookmarked: string | undefined;
  /** A question that is sent right after a paste must find the image there. */
  private readonly inOrder = new Queue();

  private readonly listener: SessionListener = {
    onChange: (session) => session === this.session && this.showState(),
    onProgress: (session, attempt, activity) =>
      session === this.session && this.editor.post({ type: 'progress', attempt, activity }),
  };

  constructor(private readonly editor: Editor) {
    this.session = new Session(editor, this.listener);
    const last = readStored(editor.bookmarkPath, z.object({ id: z.uuid() }));
    if (last && editor.history.has(last.id)) void this.guarded(() => this.reopen(last.id));
  }

  /** A new conversation. */
  start(sources: ImageSource[]): Promise<void> {
    return this.guarded(() =>
      this.inOrder.run(() => {
        this.switchTo(new Session(this.editor, this.listener));
        return this.add(sources);
      }),
    );
  }

  async startSample(): Promise<string> {
    await this.start([this.editor.sample]);
    return SAMPLE_QUESTION;
  }

  showPicks(): void {
    this.editor.post({ type: 'picks', picks: this.editor.picks() });
  }

  receive(message: FromView, reply: Post): Promise<void> {
    return this.guarded(() => this.handle(message, reply));
  }

  /** A failure is shown in the panel. A notification would turn a file's name into links. */
  async guarded(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.editor.log(messageOf(error));
      this.show({ kind: 'error', text: messageOf(error) });
    }
  }

  show(banner: Session['banner']): void {
    this.session.banner = banner;
    this.showState();
  }

  private async handle(message: FromView, reply: Post): Promise<void> {
    const { editor, session } = this;
    const addInOrder = (sources: ImageSource[]) => this.inOrder.run(() => this.add(sources));
    switch (message.type) {
      case 'ready':
        this.showPicks();
        return this.showState();
      case 'picture':
        return this.sendPicture(message.hash, message.box, reply);
      case 'addFiles':
        return addInOrder(message.files.map((file) => () => Promise.resolve(file)));
      case 'addUris':
        return addInOrder(message.uris.map((uri) => editor.sourceOf(uri)));
      case 'chooseImages':
        return addInOrder(await editor.chooseImages());
      case 'sample':
        return reply({ type: 'focus', draft: await this.startSample() });
      case 'removeImage':
        return session.removeImage(message.index);
      case 'typing':
        return session.readAhead(message.region);
      case 'ask':
        return this.inOrder
          .run(() => this.session.ask(message.question, message.region, message.replacing))
          .catch((error: unknown) => {
            reply({ type: 'focus', draft: message.question });
            throw error;
          });
      case 'retry':
        return session.retry(message.attempt, message.detail);
      case 'compare':
        return session.compare(message.attempt, message.method);
      case 'correct':
        return session.correct(message.attempt, message.correction);
      case 'copy':
        return editor.copy(findAttempt(session.conversation, message.attempt)?.[1].trace?.answer ?? '');
      case 'stop':
        return session.answerer.stop(message.attempt);
      case 'download':
        return session.answerer.allowDownload();
      case 'pick':
        return editor.pick(message.setting, message.value).finally(() => this.showPicks());
      case 'chooseModel':
        return editor.chooseModel();
      case 'search':
        return reply({ type: 'history', entries: editor.history.search(message.query) });
      case 'reopen':
        return this.inOrder.run(() => Promise.resolve(this.reopen(message.id)));
      case 'delete':
        if (await editor.confirmDeletion()) this.delete(message.id);
        return reply({ type: 'history', entries: editor.history.search(message.query) });
      case 'refuse':
        return this.show({ kind: 'error', text: message.reason });
      case 'dismiss':
        return this.show(undefined);
    }
  }

  private async add(sources: ImageSource[]): Promise<void> {
    if (sources.length === 0) return;
    this.isOpening = true;
    this.showState();
    await this.session.addImages(sources).finally(() => (this.isOpening = false));
    this.showState();
  }

  private reopen(id: string): void {
    if (id === this.session.conversation.id && this.session.answerer.activity) return;
    const { conversation, pictures } = this.editor.history.open(id);
    this.switchTo(new Session(this.editor, this.listener, conversation, pictures));
  }

  private delete(id: string): void {
    if (id === this.session.conversation.id) {
      this.session.end();
      this.switchTo(new Session(this.editor, this.listener));
    }
    this.editor.history.delete(id);
  }

  private switchTo(session: Session): void {
    if (session.conversation.id !== this.session.conversation.id) this.session.close();
    this.session = session;
    this.showState();
  }

  private async sendPicture(hash: string, box: Box | undefined, reply: Post): Promise<void> {
    const { conversation, album } = this.session;
    const image = allImages(conversation).find((candidate) => candidate.hash === hash);
    if (!image) return;
    const png = box && Buffer.from(await album.detail(image, box)).toString('base64');
    reply({ type: 'picture', hash, box, url: png ? `data:image/png;base64,${png}` : await album.preview(image) });
  }

  private showState(): void {
    const { conversation, banner, answerer } = this.session;
    const { activity } = answerer;
    this.editor.post({ type: 'state', state: { conversation, banner, activity, isOpening: this.isOpening } });
    if (this.bookmarked === conversation.id) return;
    try {
      writeWhole(this.editor.bookmarkPath, JSON.stringify({ id: (this.bookmarked = conversation.id) }));
    } catch (error) {
      this.editor.log(messageOf(error));
    }
  }
}
