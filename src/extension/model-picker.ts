import * as vscode from 'vscode';
import { describeModel, listModels } from '../models/listing';
import { locateModel, removeModel } from '../models/store';
import type { Engines } from '../panel/engines';
import { describeProgress, type Progress } from '../progress';
import { currentPicks, currentSettings, pick } from './configuration';
import { confirm, confirmDownload, signalOf, withoutIcons } from './dialogs';

interface Choice extends vscode.QuickPickItem {
  choose?: () => Promise<unknown> | void;
  remove?: () => Promise<void>;
}

const REMOVE = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Remove from This Machine' };

export async function chooseModel(engines: Engines): Promise<void> {
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = 'ICoT Model';
  picker.placeholder = 'Choose the model that answers';
  picker.matchOnDetail = true;
  picker.items = choices(engines);
  const action = await new Promise<Choice['choose']>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems.at(0)?.choose));
    picker.onDidTriggerItemButton(({ item }) => resolve(item.remove));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  await action?.();
}

function choices(engines: Engines): Choice[] {
  const current = currentPicks().model;
  const mark = (choice: string) => (choice === current ? '$(check) ' : '');
  const models = listModels();
  return [
    {
      label: `${mark('auto')}auto`,
      description: models.find(({ auto }) => auto)?.id,
      choose: () => use('auto', engines),
    },
    ...models.map((model) => ({
      label: `${mark(model.id)}${withoutIcons(model.id)}`,
      description: model.downloaded ? 'downloaded' : 'not downloaded',
      detail: withoutIcons(describeModel(model)),
      buttons: model.stored ? [REMOVE] : [],
      choose: () => use(model.id, engines),
      remove: () => remove(model.id, engines),
    })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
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
