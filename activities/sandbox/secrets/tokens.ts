// Secrets that are known by their form alone, wherever they stand.
import { placeholderFor, UNNAMED } from './placeholder.js';
import { isExample } from './values.js';

const FORMS = [
  /(?:gh[pousr]_|github_pat_)\w{20,}/,
  /(?:gl(?:pat|dt|rt|ptt)-|xox[abeprs]-|xapp-\d-|sk-(?:ant|proj|svcacct|admin|or-v1)-|pypi-AgE|dckr_pat_)[\w-]{20,}/,
  /(?:[sr]k_(?:live|test)_|whsec_)\w{16,}/,
  /(?:sk-|npm_|hf_|gsk_|r8_|xai-|pplx-|lin_api_|sbp_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|ntn_|pul-)[A-Za-z\d]{32,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza[\w-]{35}/,
  /(?:GOCSPX-|ya29\.|hvs\.|sb_secret_|sntry[su]_|ATATT3|AGE-SECRET-KEY-1)[\w-]{24,}/,
  /SG\.[\w-]{20,24}\.[\w-]{40,}/,
  /eyJ[\w-]{10,200}\.eyJ[\w-]{10,}\.[\w-]{16,}/,
  /hooks\.slack\.com\/services\/[\w/]{20,}/,
  /discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/[\w-]{20,}/,
];
/** A token starts a word, also after the `\n` of a quoted string or the `%3D` of an address. */
const TOKEN = new RegExp(
  `(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]|%[\\dA-F]{2}))(?:${FORMS.map(({ source }) => source).join('|')})`,
  'g',
);
const TEST_KEY = /^([sr]k_test_|whsec_)/;

export const KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
export const KEY_END = '-----END';
export const MAX_KEY_CHARS = 8000;
const KEY_BLOCK = new RegExp(`(${KEY_START.source})((?:(?!${KEY_END})[^]){0,${MAX_KEY_CHARS}})`, 'g');
/** Leaves out the `+` that a diff puts before a line, and the `n` of a `\n`. */
const BASE64_RUN = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]{15,}=*/g;

export function tokensIn(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter((token) => !isExample(token));
}

/** A key for a provider's test mode opens no real account. */
export function isTestKey(token: string): boolean {
  return TEST_KEY.test(token);
}

export function hasPrivateKey(text: string): boolean {
  return redactPrivateKeys(text) !== text;
}

/** The lines of the private keys in a file. */
export function privateKeyLines(text: string): string[] {
  return Array.from(text.matchAll(KEY_BLOCK), ([, , body = '']) => body.match(BASE64_RUN) ?? []).flat();
}

export function isKeyFileName(name: string): boolean {
  return /\.(pem|key|p8)$|^id_\w+$/i.test(name);
}

export function redactTokens(text: string): string {
  return redactPrivateKeys(text).replace(TOKEN, (token) => (isExample(token) ? token : placeholderFor(UNNAMED.token)));
}

/** For text that comes a line at a time, where only an earlier line shows that this one is part of a private key. */
export function lineRedactor(redact: (text: string) => string): (line: string) => string {
  let start = '';
  let room = 0;
  return (line) => {
    const shown = room > 0 ? redact(start + line).slice(start.length) : redact(line);
    const opening = KEY_START.exec(line)?.[0];
    if (opening) [start, room] = [`${opening}\n`, MAX_KEY_CHARS];
    room = line.includes(KEY_END) ? 0 : room - line.length;
    return shown;
  };
}

/** Each line of a key is replaced by itself, so line numbers stay true, and code that only names the header is left. */
function redactPrivateKeys(text: string): string {
  return text.replace(KEY_BLOCK, (_, start: string, body: string) => {
    const shortest = /[(;{]/.test(body) ? 60 : 0;
    const isKeyLine = (run: string): boolean => run.length >= shortest && /[A-Z].*[A-Z]/.test(run) && !isExample(run);
    return start + body.replace(BASE64_RUN, (run) => (isKeyLine(run) ? placeholderFor(UNNAMED.privateKey) : run));
  });
}
