import * as vscode from 'vscode';
import { readSettings, type Settings, SETTINGS } from '../settings';
import { PICKED_SETTINGS, type PickedSetting } from './protocol';

const configuration = () => vscode.workspace.getConfiguration('icot');

export function currentSettings(): Settings {
  return readSettings(
    (name) => (SETTINGS[name].flagOnly ? undefined : configuration().get(name)),
    (name) => `The setting icot.${name}`,
  );
}

export function currentPicks(): Record<PickedSetting, string> {
  return { method: String(configuration().get('method')), search: String(configuration().get('search')) };
}

/** Writes where the value now comes from: a user's setting would be hidden by a workspace's. */
export async function pick(setting: PickedSetting, value: string): Promise<void> {
  if (!PICKED_SETTINGS.includes(setting) || value === currentPicks()[setting]) return;
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration().update(
    setting,
    value,
    configuration().inspect(setting)?.workspaceValue === undefined ? Global : Workspace,
  );
}
