import { attempt } from '../../util/inspect.js';
import { withProxyScheme } from '../../util/network/proxy.js';
import { isSecretName, isSettingName } from './names.js';
import { KEY_START, tokensIn } from './tokens.js';
import { isPath, isStock, looksRandom } from './values.js';

/** Text to hide, and the name that its placeholder gives. */
export interface Secret {
  name: string;
  text: string;
}

const MIN_LENGTH = 4;

/** Each captures the part that is secret even when it appears alone. */
const SECRET_PARTS = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /https?:\/\/([\w-]{20,})@/g,
  /(?:^|[?&;\s])(?:password|pwd|token|access_token|api_?key|secret|sig|accountkey)=([^\s&;]+)/gi,
  /\bauthorization: *(?:bearer|basic|token) +([^\s'"]+)/gi,
  /hooks\.slack\.com\/services\/(\S+)/g,
  new RegExp(`${KEY_START.source}(?:\\s|\\\\n)*([^\\s\\\\]+)`, 'g'),
];

/** The passwords, tokens and keys inside a value, whatever its name. */
export function secretParts(value: string): string[] {
  const parts = SECRET_PARTS.flatMap((pattern) => [...value.matchAll(pattern)].flatMap(([, part]) => part ?? []));
  return [...parts, ...tokensIn(value)];
}

/** The parts of a variable's value to redact. Each line counts by itself, since output may show only some of them. */
export function secretsOf(name: string, value: string): Secret[] {
  const parts = secretParts(withProxyScheme(name, value));
  const isWhole = KEY_START.test(value) || isSecretAsAWhole(name, value, parts);
  const lines = isWhole ? value.split(/\n|\\n/).map((line) => line.trim()) : [];
  const telling = lines.filter(
    (line) => (line.length >= 16 || /^[\w+/]{6,}=+$/.test(line)) && !/^(-----|")/.test(line),
  );
  const headerValues = telling.flatMap((line) => /^[\w-]+: +(?:\w+ )?(\S{16,})$/.exec(line)?.[1] ?? []);
  return [...(isWhole ? [value] : []), ...parts, ...parts.map(decoded), ...telling, ...headerValues]
    .filter((text) => text.length >= MIN_LENGTH && !isStock(text))
    .map((text) => ({ name, text }));
}

/** Of an address with a password only the password is secret, so the model can still see which server is meant. */
function isSecretAsAWhole(name: string, value: string, parts: readonly string[]): boolean {
  if (!isSecretName(name) || isPath(value)) return false;
  const isAddress = /^[\w+:]{1,30}:\/\//.test(value);
  if (parts.length > 0) return !isAddress && !parts.every(isStock);
  return isAddress || isSettingName(name) ? looksRandom(value) : true;
}

function decoded(part: string): string {
  return attempt(() => decodeURIComponent(part)) ?? part;
}
