import { isSecretName } from './names.js';
import { placeholderFor } from './placeholder.js';
import type { Secret } from './secret.js';
import { redactTokens } from './tokens.js';
import { isStock, isWord, looksRandom } from './values.js';

export type Redact = (text: string) => string;

const MIN_DISTINCTIVE_LENGTH = 8;
/** A regular expression cannot hold a literal of any length. */
const MAX_LITERAL_LENGTH = 4096;
const CONTEXT_CHARS = 100;

const AFTER_LOGIN = /(?::\/\/[^\s/:@]*|(?:-u|--user)[ =]?["']?[^\s:]+):$/;
const AFTER_KEYWORD = /(?:\s-p|--(?:[a-z]+-)?(?:password|token|secret) ["']?|(?:password|identified by) ')$/i;
const AFTER_NAME = /(?<![\w.-])([\w.-]+)\\?["']?\]?(?: *=>? *|: +|:(?=\\?["']))\\?["'`]?$/;
const GOES_ON = /^(?:[\w(/[-]|\.\w)/;

/** Structure and paths. Replacing a part of one would break whatever reads it. */
const KEPT_FIELDS = new Set('type kind state role id name run signature data path cwd workspace'.split(' '));

/**
 * Replaces secrets, and tokens of well-known forms, by `[redacted NAME]`. Text that is already redacted stays as it is.
 * `publicNames` are those of folders, users and databases, which a lazy password often repeats.
 */
export function redactorOf(secrets: readonly Secret[], publicNames: ReadonlySet<string>): Redact {
  const placeholders = new Map<string, string>();
  const ordinary = new Set<string>();
  for (const { name, text } of secrets) {
    const placeholder = placeholderFor(name);
    const isOrdinary = !name.startsWith('ANTHROPIC_') && !isDistinctive(text, publicNames);
    for (const spelling of spellings(text)) {
      placeholders.set(spelling, placeholder);
      if (isOrdinary) ordinary.add(spelling);
    }
    placeholders.set(placeholder, placeholder);
  }
  if (placeholders.size === 0) return redactTokens;
  const longestFirst = [...placeholders.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), 'g');
  const replace = (found: string, at: number, text: string): string =>
    ordinary.has(found) && !standsAsPassword(text, at, at + found.length) ? found : (placeholders.get(found) ?? found);
  return (text) => redactTokens(text.replace(pattern, replace));
}

/** Whether a secret can be replaced wherever it stands without damage to ordinary text. */
export function isDistinctive(text: string, publicNames: ReadonlySet<string>): boolean {
  if (text.length < MIN_DISTINCTIVE_LENGTH || isStock(text) || isWord(text)) return false;
  return !publicNames.has(text) || looksRandom(text);
}

/** A copy of JSON data with its prose and commands redacted. */
export function redactFields<Data>(data: Data, redact: Redact): Data {
  const copy = (value: unknown): unknown => {
    if (typeof value === 'string') return redact(value);
    if (Array.isArray(value)) return value.map(copy);
    if (typeof value !== 'object' || value === null) return value;
    const isKept = (key: string, field: unknown): boolean => KEPT_FIELDS.has(key) && typeof field === 'string';
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, isKept(key, field) ? field : copy(field)]),
    );
  };
  return copy(data) as Data;
}

function standsAsPassword(text: string, start: number, end: number): boolean {
  if (GOES_ON.test(text.slice(end, end + 2))) return false;
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start);
  if (!/([:=>'"` ]|-p)$/.test(before.slice(-2))) return false;
  if (AFTER_LOGIN.test(before) || AFTER_KEYWORD.test(before)) return true;
  const name = AFTER_NAME.exec(before)?.[1] ?? '';
  // Test runners print "PASS: name".
  return (isSecretName(name) || /^pwd?$/i.test(name)) && !/(^|\s)PASS: $/.test(before);
}

function spellings(secret: string): string[] {
  if (secret.length > MAX_LITERAL_LENGTH) {
    const half = Math.floor(secret.length / 2);
    return [...spellings(secret.slice(0, half)), ...spellings(secret.slice(half))];
  }
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}
