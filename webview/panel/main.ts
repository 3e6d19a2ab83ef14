import { type Attempt, findAttempt, startsWith } from '../../src/panel/conversation';
import type { Activity, PanelState, ToView } from '../../src/panel/protocol';
import { describeProgress } from '../../src/progress';
import { noticesOf } from '../../src/trace';
import { cancelEdit, composerActions, setDraft, showPicks, watchComposer } from './composer';
import { registerControls } from './controls';
import { type Actions, announce, byId } from './dom';
import { closeHistory, historyActions, isHistoryOpen, openHistory, showEntries, watchHistory } from './history';
import { send } from './host';
import { watchIntake } from './intake';
import { draw, layoutMarkup } from './layout';
import { fetchPictures, receivePicture } from './pictures';
import { deselect, selectingActions, watchSelecting } from './selecting';
import { stageActions, watchPointing } from './stage';
import { change, onChange, state } from './state';
import { transcriptActions } from './transcript';
import { isViewerOpen, receiveDetail, viewerActions, watchViewer } from './viewer';

const forwarded = (['chooseImages', 'chooseModel', 'sample', 'dismiss'] as const).map((type): Actions => ({
  [type]: () => send({ type }),
}));
const actions = new Map(
  [
    ...forwarded,
    composerActions,
    historyActions,
    selectingActions,
    stageActions,
    transcriptActions,
    viewerActions,
  ].flatMap((group) => Object.entries(group)),
);

function act({ target }: Event): void {
  const control = (target as Element).closest('[data-action]');
  if (control) actions.get(control.getAttribute('data-action') ?? '')?.(control);
}

/** The innermost thing that is going on ends. A dialog or a dropdown closes itself. */
function escape(): void {
  if (isViewerOpen() || isHistoryOpen() || document.querySelector('[role=combobox][aria-expanded=true]')) return;
  if (state.correcting || document.activeElement === byId('selection')) deselect();
  else if (state.activity) send({ type: 'stop' });
  else if (state.editing) cancelEdit();
  else if (state.selection) deselect();
}

function showState({ conversation, activity, isOpening, banner }: PanelState): void {
  const before = state.conversation;
  const ended = findAttempt(conversation, state.activity?.attempt)?.[1];
  const isAnother = conversation.id !== before.id;
  change({
    conversation,
    activity,
    isOpening,
    banner,
    ...((isAnother || !startsWith(conversation.images, before.images)) && {
      selection: undefined,
      correcting: undefined,
    }),
    ...(isAnother && { editing: undefined, shown: undefined }),
  });
  fetchPictures();
  if (isAnother && conversation.exchanges.length > 0) byId('content').scrollTop = byId('content').scrollHeight;
  if (before.images.length === 0 && conversation.images.length > 0 && document.hasFocus()) byId('question').focus();
  if (ended?.state === 'done' && ended.trace) announce([ended.trace.answer, ...noticesOf(ended.trace)].join(' '));
}

function showProgress(attempt: Attempt, activity: Activity): void {
  Object.assign(findAttempt(state.conversation, attempt.id)?.[1] ?? {}, attempt);
  change({ activity, ...(activity.attempt !== state.activity?.attempt && !state.isLit && { shown: undefined }) });
  // Without the percentage or the tokens, which would drown everything else.
  announce(activity.kind === 'preparing' ? describeProgress({ phase: activity.progress.phase }) : 'Answering…');
}

function receive(message: ToView): void {
  switch (message.type) {
    case 'state':
      return showState(message.state);
    case 'progress':
      return showProgress(message.attempt, message.activity);
    case 'picture':
      return message.box
        ? receiveDetail(message.hash, message.box, message.url)
        : receivePicture(message.hash, message.url);
    case 'picks':
      return showPicks(message.picks);
    case 'history':
      return showEntries(message.entries);
    case 'showHistory':
      return openHistory();
    case 'focus':
      closeHistory();
      if (message.draft !== undefined) setDraft(message.draft);
      return byId('question').focus();
  }
}

registerControls();
document.body.innerHTML = layoutMarkup.source;
onChange(draw);
watchComposer();
watchHistory();
watchIntake();
watchPointing();
watchSelecting(byId('stage'));
watchViewer();
document.addEventListener('click', act);
document.addEventListener(
  'keydown',
  (event) => {
    if (event.key === 'Escape' && !event.isComposing) escape();
    // A region on the picture is no real button.
    if (event.target instanceof SVGGElement && ['Enter', ' '].includes(event.key)) {
      event.preventDefault();
      act(event);
    }
  },
  { capture: true },
);
window.addEventListener('message', ({ data }: MessageEvent<ToView>) => receive(data));
send({ type: 'ready' });
