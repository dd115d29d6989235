import { oneLine } from '../../workflows/words.js';

/** Keeps more of the end, where failures and totals are, and says how much was cut. */
export function headAndTail(text: string, max: number, restAt = ''): string {
  if (text.length <= max) return text;
  const head = Math.floor(max / 4);
  const tail = Math.floor(max) - head;
  const cut = `[… ${text.length - head - tail} characters cut${restAt && `; ${restAt}`} …]`;
  return shorter(text, `${text.slice(0, head)}\n${cut}\n${text.slice(text.length - tail)}`.toWellFormed());
}

/** Keeps the start, up to the end of a line if one is near, and says how much was cut. */
export function head(text: string, max: number, restAt: string): string {
  if (text.length <= max) return text;
  const lineEnd = text.lastIndexOf('\n', max);
  const kept = text.slice(0, lineEnd > max / 2 ? lineEnd : max);
  return shorter(text, `${kept}\n[… ${text.length - kept.length} characters cut; ${restAt}]`.toWellFormed());
}

/** As many of the first lines as fit, and at least one. */
export function firstThatFit(lines: readonly string[], max: number, restAt: string): string {
  const kept = newestThatFit(lines.toReversed(), max, (line) => line.length + 1).reverse();
  return shorter(lines.join('\n'), [...kept, `[… more not listed; ${restAt}]`].join('\n'));
}

/** The cut text with its marker, unless the marker takes as much room as the cut saves. */
export function shorter(whole: string, cut: string): string {
  return cut.length < whole.length ? cut : whole;
}

/** Marks every line as data, so that nothing in it can pass for a heading, an instruction or an evidence label. */
export function asData(text: string): string {
  return defuse(text)
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, '\n')
    .replace(/^/gm, '| ');
}

export function defuse(text: string): string {
  return text.replace(/\[(\s*E\d+\s*)\]/gi, '($1)');
}

/** Quotes the model's text or a file's name, for use inside one of our own sentences. */
export function quoted(text: string, max: number): string {
  return JSON.stringify(defuse(oneLine(text, max)));
}

/** The user's words, newest kept first when they do not all fit. */
export function lastRemarks(remarks: readonly { text: string; answers?: string }[], maxChars: number): string[] {
  const texts = remarks.map(({ text, answers }) => (answers ? `(Asked: ${quoted(answers, 1500)})\n${text}` : text));
  return newestThatFit(texts, maxChars, (text) => text.length).map((text) => headAndTail(text, maxChars));
}

/** The longest tail of `items` within the budget; always at least the last. */
export function newestThatFit<Item>(items: readonly Item[], budget: number, size: (item: Item) => number): Item[] {
  let left = budget;
  const tooOld = items.findLastIndex((item) => (left -= size(item)) < 0);
  return items.slice(Math.min(tooOld + 1, items.length - 1));
}
