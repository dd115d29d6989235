import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { validateAllowPattern } from '../../activities/guard/allow.js';
import type { Environment } from '../../activities/util/environment.js';
import { AGENTS, EFFORTS } from '../../activities/store/settings.js';
import { UserError } from '../../activities/util/user-error.js';
import { type Flags, flagOf, SETTING_NAMES, SETTINGS, type SettingName, settingOf, variableOf } from './catalog.js';
import {
  byteSize,
  dollarAmount,
  durationMs,
  ODD_SPACE,
  oneOf,
  orNone,
  parseFrom,
  someText,
  turnCount,
  wholeNumber,
  yesOrNo,
} from './values.js';

const PARSERS = {
  check: someText,
  checkTimeout: commandTimeout,
  protect: someText,
  worktree: yesOrNo,
  queue: yesOrNo,
  setup: orNone(someText),
  maxTurns: orNone(turnCount),
  maxTime: orNone(durationMs),
  maxCost: orNone(dollarAmount),
  maxTokens: orNone(wholeNumber),
  stallAfter: orNone(turnCount),
  every: orNone(durationMs),
  agent: oneOf(AGENTS),
  model: someText,
  evaluatorModel: someText,
  auditModel: orNone(someText),
  effort: oneOf(EFFORTS),
  compactAt: wholeNumber,
  allow: allowPattern,
  mcp: someText,
  env: variableName,
  read: existingPath,
  write: existingPath,
  ask: yesOrNo,
  unattended: yesOrNo,
  network: yesOrNo,
  sandbox: yesOrNo,
  maxMemory: orNone(byteSize),
  maxTmp: orNone(byteSize),
  notify: orNone(someText),
} satisfies Record<SettingName, (text: string, base: string) => unknown>;

type ValueOf<Name extends SettingName> = ReturnType<(typeof PARSERS)[Name]>;

/** The settings that one source gives. */
export type SettingValues = {
  [Name in SettingName]?: (typeof SETTINGS)[Name] extends { repeats: true } ? ValueOf<Name>[] : ValueOf<Name>;
};

/** `base` is the folder that relative paths start from. */
export function parseSettings(typed: Flags, sourceOf: (name: SettingName) => string, base: string): SettingValues {
  const given = SETTING_NAMES.filter((name) => typed[name] !== undefined);
  const entries = given.map((name) => {
    const parse = (value: unknown): unknown =>
      parseFrom<unknown>(sourceOf(name), String(value), (text) => PARSERS[name](text, base));
    return [name, settingOf(name).repeats ? [typed[name]].flat().map(parse) : parse(typed[name])];
  });
  return Object.fromEntries(entries);
}

export const fromFlags = (flags: Flags, cwd: string): SettingValues => parseSettings(flags, flagOf, cwd);

export function fromVariables(env: Environment, cwd: string): SettingValues {
  const single = SETTING_NAMES.filter((name) => !settingOf(name).repeats);
  return parseSettings(
    Object.fromEntries(single.map((name) => [name, env[variableOf(name)] || undefined])),
    variableOf,
    cwd,
  );
}

export const fromDefaults = (): SettingValues =>
  parseSettings(Object.fromEntries(SETTING_NAMES.map((name) => [name, settingOf(name).default])), flagOf, '/');

/** Later sources beat earlier ones. Lists add up, so that a flag cannot silently drop what the config protects. */
export function merge(...sources: SettingValues[]): SettingValues {
  const merged: Record<string, unknown> = {};
  for (const [name, value] of sources.flatMap((source) => Object.entries(source))) {
    merged[name] = Array.isArray(value) ? [...new Set([...((merged[name] as string[]) ?? []), ...value])] : value;
  }
  return merged;
}

/** Node's timers overflow at 24 days. */
function commandTimeout(text: string): number {
  return Math.min(orNone(durationMs)(text) ?? Infinity, 2 ** 31 - 1);
}

export function allowPattern(text: string): string {
  // An unusual space, as pasted from a web page, looks right but would never match.
  if (ODD_SPACE.test(text.trim())) throw new UserError('it holds a no-break or other unusual space. Type it again');
  validateAllowPattern(text.trim());
  return text.trim();
}

function variableName(text: string): string {
  if (/^[A-Za-z_]\w*$/.test(text.trim())) return text.trim();
  throw new UserError("give only the variable's name. Its value comes from your shell");
}

function existingPath(text: string, base: string): string {
  const path = resolve(base, someText(text).replace(/^~(?=\/|$)/, homedir()));
  if (existsSync(path)) return realpathSync.native(path);
  throw new UserError(`there is nothing at ${path}. Create it first`);
}
