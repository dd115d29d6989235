// The secrets among the user's variables.
import { cloudAccountKeys, cloudModelKeys } from '../../util/cloud-variables.js';
import { isSecretName } from './names.js';
import { isKnownCopy, unpack } from './packed.js';
import { isDistinctive, type Redact, redactorOf } from './redact.js';
import { type Secret, secretParts, secretsOf } from './secret.js';
import { isStock } from './values.js';
import type { Environment } from '../../util/environment.js';
import { withProxyScheme } from '../../util/network/proxy.js';

type Setting = readonly [name: string, value: string | undefined];

const MODEL_KEYS = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_REFRESH_TOKEN',
];
const MIN_KEY_LENGTH = 8;
const MIN_PACKED_LENGTH = 24;
/** A name and its value, as JSON, a shell or a query string writes them. */
const ASSIGNED_NAME = /(?<!\w)[A-Z][A-Z\d_]{2,60}(?=\\?"?[=:]\\?"?[^\s",])/g;

/** Unpacking takes a millisecond or two, and every activity asks about the same variables. */
let lastAnswer: { key: string; names: string[] } | undefined;

/** The variables that are secret by their name or by their value, or that hold a copy of a secret, sorted. */
export function secretNames(env: Environment): readonly string[] {
  const key = JSON.stringify(env);
  if (lastAnswer?.key !== key) lastAnswer = { key, names: findSecretNames(env) };
  return lastAnswer.names;
}

function findSecretNames(env: Environment): string[] {
  const keyless = withoutModelKey(env);
  const holdsCopy = copyFinder(env);
  const isSecret = (name: string, value: string): boolean =>
    !(name in keyless) || isSecretName(name) || isKnownCopy(name) || secretParts(value).length > 0 || holdsCopy(value);
  return Object.entries(env)
    .filter(([name, value]) => value && isSecret(name, withProxyScheme(name, value)))
    .map(([name]) => name)
    .sort();
}

/** Drops the model key under its own names and under any other, packed or not. */
export function withoutModelKey(env: Environment): Environment {
  const keys = modelKeys(env).flatMap(({ text }) => (isStock(text) ? [] : text));
  // Local servers accept a short dummy key, which could match part of a path by chance.
  const holdsKey = (value = ''): boolean =>
    keys.some(
      (key) =>
        (key.length < 20 ? value === key : value.includes(key)) || unpack(value).some((text) => text.includes(key)),
    );
  const names = modelKeyNames(env);
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !names.includes(name) && !holdsKey(value)));
}

/**
 * For a command that has the user's credentials. It gets no model key, and the keys of the cloud account that runs the
 * model only if `--env` names them. They are replaced and not unset, or a cloud's CLI would fall back on its default
 * profile, and act on another account.
 */
export function withoutModelAccess(env: Environment, passEnv: readonly string[]): Environment {
  const withheld = cloudAccountKeys(env).filter((name) => !passEnv.includes(name));
  return { ...withoutModelKey(env), ...Object.fromEntries(withheld.map((name) => [name, 'withheld-by-goal'])) };
}

/** Hides the values of secret variables, and tokens of well-known forms. `KnownSecrets` adds those of a workspace. */
export function redactor(env: Environment): Redact {
  return redactorOf(secretsInVariables(env), publicNamesIn(Object.entries(env)));
}

export function secretsInVariables(env: Environment): Secret[] {
  const secrets = secretNames(env).flatMap((name) => {
    const value = env[name]?.trim() ?? '';
    const own = secretsOf(name, value);
    const isPacked = own.length === 0 && value.length >= MIN_PACKED_LENGTH && (isKnownCopy(name) || packsSecret(value));
    return isPacked ? [{ name, text: value }] : own;
  });
  return [...secrets, ...modelKeys(env)];
}

/** The names of folders, users and databases. */
export function publicNamesIn(settings: readonly Setting[]): Set<string> {
  const namesIn = ([name, value = '']: Setting): string[] => {
    if (/(^|_|PG)(USER|USERNAME|NAME|DB|DATABASE)$/.test(name)) return [value];
    if (/^(PWD|HOME|PATH)$/.test(name)) return value.split(/[/:]/);
    return /^[\w+]{1,30}:\/\/([^\s/:@]*):[^\s/]*@[^\s/@]*\/?([\w.-]*)/.exec(value)?.slice(1) ?? [];
  };
  return new Set(settings.flatMap(namesIn));
}

function modelKeyNames(env: Environment): string[] {
  return [...MODEL_KEYS, ...cloudModelKeys(env)];
}

function modelKeys(env: Environment): Secret[] {
  return modelKeyNames(env)
    .map((name) => ({ name, text: env[name]?.trim() ?? '' }))
    .filter(({ text }) => text.length >= MIN_KEY_LENGTH);
}

/** Tells whether a value holds another variable's secret, plain or packed. */
function copyFinder(env: Environment): (value: string) => boolean {
  const publicNames = publicNamesIn(Object.entries(env));
  const secrets = Object.entries(env)
    .flatMap(([name, value = '']) => secretsOf(name, value.trim()))
    .filter(({ text }) => isDistinctive(text, publicNames));
  return (value) =>
    packsSecret(value) || [value, ...unpack(value)].some((held) => secrets.some(({ text }) => held.includes(text)));
}

/** A packed copy can also hold an earlier value, which no variable has any more. */
function packsSecret(value: string): boolean {
  const texts = [...unpack(value), ...(value.includes('{"') ? [value] : [])];
  return texts.some((text) => secretParts(text).length > 0 || (text.match(ASSIGNED_NAME) ?? []).some(isSecretName));
}
