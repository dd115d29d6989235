import { dirname } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import type { UserRule } from '../../activities/guard/types.js';
import type { ModelFacts } from '../../activities/store/settings.js';
import { UserError } from '../../activities/util/user-error.js';
import { type Flags, keyOf, SETTING_NAMES, type SettingName, settingOf } from './catalog.js';
import type { Config } from './config.js';
import { allowPattern, parseSettings, type SettingValues } from './parse.js';
import { readText } from './text-file.js';
import { Table } from './toml-table.js';
import { dollarAmount, ODD_SPACE, someText, wholeNumber } from './values.js';

const MAX_BYTES = 1024 * 1024;
const PER_PROJECT = {
  check: "a check belongs to one project, so give it with --check or in the project's .goal.toml",
  setup: "a set-up belongs to one project, so give it with --setup or in the project's .goal.toml",
};
const SETTINGS = SETTING_NAMES.filter((name) => !(name in PER_PROJECT));
/** Whoever can commit to a repository writes its file, so it can only ask more of a goal. */
const IN_PROJECT_FILE = ['check', 'protect', 'setup'] as const;
const NOT_IN_PROJECT_FILE = Object.fromEntries(
  [...SETTINGS, 'models', 'guard', 'mcpServers'].map((name) => [
    name,
    `a project's file gives only check, protect and setup. Give ${keyOf(name)} as a flag, or in your own config file`,
  ]),
);
const TOP_ONLY = Object.fromEntries(
  SETTINGS.map((name) => [name, `${keyOf(name)} belongs at the top, above the first [table]`]),
);
const MODEL_KEYS = [
  'input',
  'output',
  'cacheWrite',
  'cacheWriteHour',
  'cacheRead',
  'contextTokens',
  'maxOutputTokens',
] as const;

export async function readProjectFile(path: string): Promise<SettingValues> {
  const top = (await readTable(path)).withKeys(IN_PROJECT_FILE, NOT_IN_PROJECT_FILE);
  return valuesIn(top, IN_PROJECT_FILE, path);
}

export async function readConfigFile(path: string): Promise<Config> {
  const top = (await readTable(path)).withKeys([...SETTINGS, 'models', 'guard', 'mcpServers'], PER_PROJECT);
  const models = top.table('models');
  const servers = top.table('mcpServers');
  return {
    values: valuesIn(top, SETTINGS, path),
    models: Object.fromEntries(
      models.keys().map((name) => [name, modelIn(models.table(name).withKeys(MODEL_KEYS, TOP_ONLY))]),
    ),
    rules: top.table('guard').withKeys(['rules'], TOP_ONLY).tables('rules').map(ruleIn),
    ...(servers.keys().length > 0 && { mcpServers: serversIn(servers) }),
  };
}

async function readTable(path: string): Promise<Table> {
  const text = await readText(path, MAX_BYTES);
  return new Table(path, text.split('\n'), parseToml(path, text), 0);
}

function valuesIn(table: Table, names: readonly SettingName[], path: string): SettingValues {
  const typed: Flags = {};
  for (const name of names) typed[name] = settingOf(name).repeats ? table.list(name) : table.single(name);
  return parseSettings(typed, (name) => table.sourceOf(name), dirname(path));
}

function parseToml(path: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const fix = ODD_SPACE.test(text.split('\n')[error.line - 1] ?? '')
      ? 'It holds a no-break or other unusual space: type it again.'
      : 'Text goes in straight quotes, as in protect = "test".';
    throw new UserError(`${path}, line ${error.line} is not valid TOML: ${cause}. ${fix}`);
  }
}

function modelIn(model: Table): ModelFacts {
  const priceAt = (key: string): number | undefined =>
    model.parse(key, (text) => (/^\$?0(\.0*)?$/.test(text) ? 0 : dollarAmount(text)));
  const [input, output, cacheWrite, cacheWriteHour, cacheRead] = MODEL_KEYS.slice(0, 5).map(priceAt);
  const [contextTokens, maxOutputTokens] = MODEL_KEYS.slice(5).map((key) => model.parse(key, wholeNumber));
  const sizes = { ...(contextTokens && { contextTokens }), ...(maxOutputTokens && { maxOutputTokens }) };
  if ((input ?? output ?? cacheWrite ?? cacheWriteHour ?? cacheRead) === undefined) return sizes;
  if (input === undefined || output === undefined)
    throw model.fault('a price needs both input and output, in dollars per million tokens');
  return {
    ...sizes,
    price: {
      input,
      output,
      cacheWrite: cacheWrite ?? input * 1.25,
      cacheWriteHour: cacheWriteHour ?? input * 2,
      cacheRead: cacheRead ?? input,
    },
  };
}

function serversIn(servers: Table): Record<string, unknown> {
  const keys = ['type', 'command', 'args', 'env', 'url', 'headers', 'timeout'];
  const definitionIn = (table: Table): object => Object.fromEntries(keys.map((key) => [key, table.unchecked(key)]));
  return Object.fromEntries(
    servers.keys().map((name) => [name, definitionIn(servers.table(name).withKeys(keys, TOP_ONLY))]),
  );
}

function ruleIn(table: Table): UserRule {
  const rule = table.withKeys(['pattern', 'reason'], TOP_ONLY);
  const pattern = rule.parse('pattern', allowPattern);
  if (pattern === undefined) throw rule.fault('a rule needs a pattern, such as "make deploy *"');
  return { pattern, reason: rule.parse('reason', someText) ?? `run ${pattern}` };
}
