// Which values of an env file are secret, and which of those open a real account.
import type { EnvEntry } from './env-file.js';
import { isLocalHost } from './hosts.js';
import { isSecretName } from './names.js';
import { type Secret, secretsOf } from './secret.js';
import { hasPrivateKey, isTestKey, tokensIn } from './tokens.js';
import { isExample, looksRandom } from './values.js';

const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist)([._-]|$)/i;
const LOGIN_IN_ADDRESS = /:\/\/[^\s/:@]*:([^\s/]+)@([\w.-]*)/g;
const PASSWORD_FIELD = /(?:^|[?&;\s])(?:password|pwd|accountkey)=([^\s&;]+)/i;
const HOST_FIELD = /(?:(?:^|[;\s])(?:server|host|data source|endpointsuffix)=(?:tcp:)?|:\/\/(?:[^\s/@]*@)?)([\w.-]+)/i;
const PASSWORD_NAME = /^(.*?)(?:ROOT_|ADMIN_)?(?:PASSWORD|PASSWD|PASS|PWD)(_.+)?$/i;
const HOST_WORDS = ['HOST', 'HOSTNAME', 'SERVER', 'ADDR', 'ADDRESS', 'ENDPOINT', 'URL', 'URI'];

/** What to redact. Ordinary settings and examples are not among it. */
export function secretsInEnvFile(fileName: string, entries: readonly EnvEntry[]): Secret[] {
  const passwords = remotePasswords(fileName, entries);
  return entries.flatMap((entry) => {
    const { name, value, isActive } = entry;
    // A comment such as "# Password: ask the team" is prose.
    const isProse = !isActive && !entry.text.includes('=') && !looksRandom(value);
    // dotenv ends a value at any `#`, and a shell does not.
    const readings = isProse ? [] : new Set([value, value.replace(/#.*/s, '')]);
    const found = [...readings].flatMap((reading) => secretsOf(name, reading));
    return [
      ...found.filter(({ text }) => isReal(text, fileName)),
      ...(passwords.get(entry) ?? []).map((text) => ({ name, text })),
    ];
  });
}

/** The entries with a token that is not a test key, a private key, or the password of a remote host. */
export function accountEntries(fileName: string, entries: readonly EnvEntry[]): EnvEntry[] {
  const passwords = remotePasswords(fileName, entries);
  return entries.filter((entry) => {
    const { name, value, text } = entry;
    // AWS gives the secret half of a key no prefix to know it by.
    const isAwsSecret = /AWS\w*SECRET|SECRET_ACCESS_KEY|AWS_SESSION_TOKEN/i.test(name) && /^[\w+/=]{40,}$/.test(value);
    const hasToken = tokensIn(text).some((token) => !isTestKey(token));
    return hasToken || hasPrivateKey(text) || (isAwsSecret && !isExample(value)) || passwords.has(entry);
  });
}

function isReal(text: string, fileName: string): boolean {
  return text !== '' && !isExample(text) && (!TEMPLATE.test(fileName) || looksRandom(text));
}

function remotePasswords(fileName: string, entries: readonly EnvEntry[]): Map<EnvEntry, string[]> {
  const remoteSettings = new Set<string>();
  const usedInRemoteLogin = new Set<string>();
  for (const { name, value, isActive } of entries) {
    const host = HOST_FIELD.exec(value)?.[1] ?? /^[\w.-]*/.exec(value)?.[0] ?? '';
    if (!isLocalHost(host)) remoteSettings.add(`${isActive} ${name.toUpperCase()}`);
    for (const password of remoteLogins(value)) usedInRemoteLogin.add(/^\$\{?(\w+)\}?$/.exec(password)?.[1] ?? '');
  }
  // DB_PASSWORD is for DB_HOST, and PGPASSWORD for PGHOST.
  const isForRemoteHost = ({ name, isActive }: EnvEntry): boolean => {
    const [, prefix, suffix = ''] = PASSWORD_NAME.exec(name.toUpperCase()) ?? [];
    return (
      prefix !== undefined && HOST_WORDS.some((word) => remoteSettings.has(`${isActive} ${prefix}${word}${suffix}`))
    );
  };
  const passwords = new Map<EnvEntry, string[]>();
  for (const entry of entries) {
    const { name, value } = entry;
    const isPassword = isSecretName(name) && (isForRemoteHost(entry) || usedInRemoteLogin.has(name));
    const found = [...remoteLogins(value), ...(isPassword ? [value] : [])];
    const real = found.filter((text) => isReal(text, fileName) && !/^(null|none|true|false)$/i.test(text));
    if (real.length > 0) passwords.set(entry, real);
  }
  return passwords;
}

/** The passwords in a value's addresses, or in its connection string, that are for another machine. */
function remoteLogins(value: string): string[] {
  const logins = [...value.matchAll(LOGIN_IN_ADDRESS)].map(([, password, host]) => ({ password, host }));
  logins.push({ password: PASSWORD_FIELD.exec(value)?.[1], host: HOST_FIELD.exec(value)?.[1] });
  return logins.flatMap(({ password, host = '' }) => (password && !isLocalHost(host) ? password : []));
}
