const MAX_CHARS = 160;
const MAX_LISTED = 3;

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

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
  const distinct = [...new Set(items)];
  const shown = distinct.slice(0, MAX_LISTED).map(shorten).join(', ');
  return distinct.length > MAX_LISTED ? `${shown} and ${distinct.length - MAX_LISTED} more` : shown;
}
