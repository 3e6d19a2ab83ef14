import { type Command, Option } from 'commander';
import { flagOf, readSettings, SETTING_NAMES, type SettingName, type Settings, SETTINGS } from '../settings';

export type SettingFlags = Partial<Record<SettingName, string>>;

export function addSettingFlags(command: Command, names = SETTING_NAMES): Command {
  for (const name of names) {
    const { placeholder, description, default: value } = SETTINGS[name];
    const fallback = value === undefined ? '' : ` Default: ${String(value).replace('\n', '\\n')}.`;
    command.addOption(new Option(`${flagOf(name)} <${placeholder}>`, description + fallback));
  }
  return command;
}

export const settingsFrom = (flags: SettingFlags): Settings => readSettings((name) => flags[name], flagOf);
