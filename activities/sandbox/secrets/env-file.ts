// Node's `parseEnv` and dotenv give only the last value of each name. Hiding a line needs its place in the file, and
// also the values that were overridden or commented out.
import { isUtf8 } from 'node:buffer';
import { KEY_END, KEY_START, MAX_KEY_CHARS } from './tokens.js';

/** An assignment with all its lines, or any other line. Joined, the `text` and `ending` of all entries are the file. */
export interface EnvEntry {
  /** `COMMENT` for a line that assigns nothing. */
  name: string;
  value: string;
  /** False for a comment, also one that holds an assignment. */
  isActive: boolean;
  text: string;
  ending: string;
}

const ENV_FILE = /^(\.env([._~-].*)?|.+\.env(\.[\w-]+)?|\.envrc([._~-].*)?|\.flaskenv|\.dev\.vars(\..+)?|\.secrets)$/i;
const OTHER_FORMAT = /\.([cm]?[jt]sx?|json|ya?ml|toml|md|py|rb|php|go|rs|swp)$/i;

const HEAD =
  /[ \t\ufeff]*(#[# \t]*)?(?:(?:export|set|declare -x)[ \t]+)?([A-Za-z_][\w.-]{0,199})[ \t]*(?:=|:[ \t])[ \t]*/y;
const QUOTED = /(?:"((?:[^"\\]|\\[^])*)"|'([^']*)'|`([^`]*)`)(?=[ \t;]*(?:[#\r\n]|$))/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_END = /\r\n?|\n|/y;

export function isEnvFileName(name: string): boolean {
  return ENV_FILE.test(name) && !OTHER_FORMAT.test(name);
}

/** PowerShell saves UTF-16. Latin-1 gives a character for each byte, so any other encoding is written back as it was. */
export function encodingOf(bytes: Buffer): BufferEncoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

export function parseEnvFile(content: string): EnvEntry[] {
  const entries: EnvEntry[] = [];
  for (let start = 0; start < content.length; ) {
    const entry = entryAt(content, start);
    entries.push(entry);
    start += entry.text.length + entry.ending.length;
  }
  return entries;
}

export function joinEntries(entries: readonly Pick<EnvEntry, 'text' | 'ending'>[]): string {
  return entries.map(({ text, ending }) => text + ending).join('');
}

function entryAt(content: string, start: number): EnvEntry {
  const matchAt = (pattern: RegExp, at: number): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(content);
  };
  const endOfLine = (at: number): number => at + (matchAt(REST_OF_LINE, at)?.[0].length ?? 0);

  const [head = '', comment, name] = matchAt(HEAD, start) ?? [];
  const valueStart = start + head.length;
  const isActive = name !== undefined && comment === undefined;
  const quoted = isActive ? matchAt(QUOTED, valueStart) : null;
  let end = endOfLine(valueStart + (quoted?.[0].length ?? 0));
  // People paste a private key without quotes, or comment one out line by line.
  if (!quoted && KEY_START.test(content.slice(start, end))) {
    const keyLength = content.slice(start, start + MAX_KEY_CHARS).indexOf(KEY_END);
    if (keyLength > 0) end = endOfLine(start + keyLength);
  }
  const value = quoted ? (quoted[1] ?? quoted[2] ?? quoted[3] ?? '') : unquoted(content.slice(valueStart, end));
  const ending = matchAt(LINE_END, end)?.[0] ?? '';
  return { name: name ?? 'COMMENT', value: value.trim(), isActive, text: content.slice(start, end), ending };
}

function unquoted(rest: string): string {
  return /^(["'])(.*?)\1/.exec(rest)?.[2] ?? (KEY_START.test(rest) ? rest : rest.replace(/[ \t]#.*/, ''));
}
