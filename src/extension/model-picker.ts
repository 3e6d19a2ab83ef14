import * as vscode from 'vscode';
import { describeModel, describeProof, type ListedModel, listModels } from '../models/listing';
import { locateModel, removeModel } from '../models/store';
import type { Engines } from '../panel/engines';
import { describeProgress, type Progress } from '../progress';
import { currentPicks, currentSettings, pick } from './configuration';
import { confirm, confirmDownload, signalOf, withoutIcons } from './dialogs';
import type { HubToken } from './token';

interface Choice extends vscode.QuickPickItem {
  choose?: () => Promise<unknown> | void;
  remove?: () => Promise<void>;
}

const REMOVE = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Remove from This Machine' };

export async function chooseModel(engines: Engines, token: HubToken): Promise<void> {
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = 'ICoT Model';
  picker.placeholder = 'Choose the model that answers';
  picker.matchOnDetail = true;
  picker.items = choices(engines, token);
  const action = await new Promise<Choice['choose']>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems.at(0)?.choose));
    picker.onDidTriggerItemButton(({ item }) => resolve(item.remove));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  await action?.();
}

function choices(engines: Engines, token: HubToken): Choice[] {
  const current = currentPicks().model;
  const mark = (choice: string) => (choice === current ? '$(check) ' : '');
  const models = listModels();
  const choiceOf = (model: ListedModel): Choice => ({
    label: `${mark(model.id)}${withoutIcons(model.id)}`,
    description: `${model.downloaded ? '' : 'not '}downloaded${model.realWeights ? '' : ` · ${describeProof(model)}`}`,
    detail: withoutIcons(describeModel(model)),
    buttons: model.stored ? [REMOVE] : [],
    async choose() {
      const needsToken = model.gated && model.fits && !model.downloaded;
      if (!needsToken || (await token.prepareForGated(model.id, model.licence))) await use(model.id, engines);
    },
    remove: () => remove(model.id, engines),
  });
  const groupOf = ({ realWeights, inCatalogue, fits }: ListedModel) => {
    if (realWeights) return 'run on real weights';
    if (!inCatalogue) return 'your own';
    return fits ? 'try with a GPU' : 'too large here';
  };
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  return [
    {
      label: `${mark('auto')}auto`,
      description: models.find(({ auto }) => auto)?.id,
      choose: () => use('auto', engines),
    },
    ...[...new Set(models.map(groupOf))].flatMap((group) => [
      separator(group),
      ...models.filter((model) => groupOf(model) === group).map(choiceOf),
    ]),
    separator(''),
    { label: 'Another Model or Folder…', choose: () => useAnother(engines) },
    { label: 'Unload the Model from Memory', choose: () => engines[Symbol.dispose]() },
  ];
}

async function useAnother(engines: Engines): Promise<void> {
  const prompt = "A Hugging Face id, such as a fine-tune's, or a folder that holds a checkpoint";
  const model = await vscode.window.showInputBox({ title: 'ICoT Model', prompt });
  if (model?.trim()) await use(model.trim(), engines);
}

/** The setting changes once the model has loaded, so that one which is refused leaves a working setup. */
async function use(model: string, engines: Engines): Promise<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: 'ICoT', cancellable: true };
  await vscode.window.withProgress(options, async (notification, token) => {
    const stop = signalOf(token);
    const onProgress = (progress: Progress) => notification.report({ message: describeProgress(progress) });
    try {
      const listener = { stop, onProgress, beforeDownload: confirmDownload };
      await engines.withModel((engine) => engine.prepare({ ...currentSettings(), model }, listener));
      await pick('model', model);
    } catch (error) {
      if (!stop.aborted && !(error instanceof vscode.CancellationError)) throw error;
    }
  });
}

async function remove(model: string, engines: Engines): Promise<void> {
  if (!(await confirm(`Remove ${model} from this machine?`, 'It can be downloaded again.', 'Remove'))) return;
  // Windows cannot delete a file that is open.
  engines[Symbol.dispose]();
  await removeModel(locateModel(model));
}
