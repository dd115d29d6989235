import { oneLine } from '../../workflows/words.js';

/** Keeps a report within what a pull request's description can hold. */
const MAX_ROWS = 40;

/** Code spans as they were written, and what a pull request would turn into a mention or a link. */
const CODE_LIKE = /(`[^`]+`|\B@[\w/-]+|\b(?:https?:\/\/|www\.)[^\s`]+)/;

/** One line of anyone's words, in which only code spans are markup. */
export function prose(text: string, max = 300): string {
  const parts = oneLine(text, max).split(CODE_LIKE);
  // Two spans that touched would merge their backticks, and let the text between them out.
  const written = parts.map((part, at) => (at % 2 === 0 ? escaped(part) : code(part.replaceAll('`', ''), max)) || ' ');
  return written.join('').trim();
}

export function code(text: string, max = 200): string {
  const line = oneLine(text, max);
  const ticks = ticksAround(line, 1);
  return line && (ticks.length > 1 ? `${ticks} ${line} ${ticks}` : ticks + line + ticks);
}

export function fenced(body: string): string {
  const fence = ticksAround(body, 3);
  return `${fence}\n${body}\n${fence}`;
}

export const section = (heading: string, body: string): string => body && `## ${heading}\n\n${body}`;

export const list = (items: readonly string[]): string =>
  abridged(items, (gap) => gap)
    .map((item) => `- ${item}`)
    .join('\n');

export function table(headings: readonly string[], body: readonly string[][]): string {
  if (body.length === 0) return '';
  const row = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...abridged(body, (gap) => [gap])].map(row).join('\n');
}

function abridged<Row>(rows: readonly Row[], gap: (words: string) => Row): readonly Row[] {
  if (rows.length <= MAX_ROWS + 1) return rows;
  return [...rows.slice(0, MAX_ROWS / 2), gap(`… ${rows.length - MAX_ROWS} more`), ...rows.slice(-MAX_ROWS / 2)];
}

const escaped = (text: string): string => text.replace(/[\\`*_[\]<>~&#$]/g, '\\$&');

/** Longer than any run of backticks in the text, which therefore cannot close it. */
function ticksAround(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}
