import * as vscode from 'vscode';
import { PICKED_SETTINGS, type PickedSetting, type Picks } from '../panel/protocol';
import { parseValue, readSettings, type Setting, type Settings, SETTINGS, UNLOAD_AFTER } from '../settings';

const configuration = () => vscode.workspace.getConfiguration('icot');

export function currentSettings(): Settings {
  return readSettings(
    (name) => (SETTINGS[name].flagOnly ? undefined : configuration().get(name)),
    (name) => `The setting icot.${name}`,
  );
}

export function idleLimitMs(): number {
  return 1000 * (UNLOAD_AFTER.parse(String(configuration().get('unloadAfterSeconds'))) ?? UNLOAD_AFTER.default);
}

/** As a person would type them. */
export function currentPicks(): Picks {
  const typed = (name: string) => String(configuration().get(name)).replaceAll('\n', '\\n').replaceAll('\t', '\\t');
  return Object.fromEntries(PICKED_SETTINGS.map((name) => [name, typed(name)])) as Picks;
}

/** Writes where the value now comes from: a user's setting would be hidden by a workspace's. */
export async function pick(name: PickedSetting, text: string): Promise<void> {
  if (!PICKED_SETTINGS.includes(name) || text === currentPicks()[name]) return;
  const setting: Setting<unknown> = SETTINGS[name];
  const parsed = parseValue(setting, text, `The setting icot.${name}`);
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const target = configuration().inspect(name)?.workspaceValue === undefined ? Global : Workspace;
  await configuration().update(name, name === 'signalToken' ? text : parsed, target);
}
