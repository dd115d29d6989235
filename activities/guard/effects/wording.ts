import { some } from '../../../workflows/words.js';

const MAX_CHARS = 160;
const MAX_LISTED = 3;

/** One line of bounded length, without the password of a URL. The command itself is always shown whole. */
export function shorten(text: string): string {
  const line = text
    .slice(0, 2000)
    .replace(/\s+/g, ' ')
    .replace(/\/\/[^/@ ]+@/g, '//')
    .trim();
  return line.length > MAX_CHARS ? `${line.slice(0, MAX_CHARS).toWellFormed()}…` : line;
}

export function list(items: readonly string[]): string {
  return some([...new Set(items)].map(shorten), MAX_LISTED);
}
