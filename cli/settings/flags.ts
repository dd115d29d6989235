import { Option } from 'commander';
import { type Flags, SETTING_NAMES, flagOf, type SettingName, settingOf } from './catalog.js';

export type Defaults = 'kept' | Partial<Record<SettingName, string>>;

/** No option has a default of its own, so that one not given leaves room for the variable and the config file. */
export function optionsFor(names: readonly SettingName[], defaults: Defaults = {}): Option[] {
  return names.flatMap((name) => {
    const { value, help, repeats, default: usual } = settingOf(name);
    const flag = flagOf(name);
    if (value === undefined) {
      const [on, off] = [new Option(flag, help), new Option(flag.replace('--', '--no-'), help)];
      return usual === 'true' ? [on.hideHelp(), off] : [on, off.hideHelp()];
    }
    const shown = defaults === 'kept' ? undefined : (defaults[name] ?? usual);
    const note = repeats ? ' (repeats)' : shown ? ` (default: ${shown})` : '';
    const option = new Option(`${flag} <${value}>`, help + note);
    return [repeats ? option.argParser((text: string, earlier?: string[]) => [...(earlier ?? []), text]) : option];
  });
}

/** The settings among these options, as the flags that would give them again. */
export function asTyped(given: Flags): string[] {
  return SETTING_NAMES.flatMap((name) => {
    const [flag, value] = [flagOf(name), given[name]];
    if (typeof value === 'boolean') return value ? flag : flag.replace('--', '--no-');
    return [value ?? []].flat().map((text) => `${flag}=${text}`);
  });
}
