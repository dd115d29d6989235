import { once } from 'node:events';
import { inspect } from 'node:util';

const { isTTY } = process.stdout;
const hasColour = isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
/** Piped text is never wrapped, so it need not pay for these. */
const layout = isTTY ? await Promise.all([import('wrap-ansi'), import('string-width')]) : undefined;

export type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';

export function paint(style: Style, text: string): string {
  const [on, off] = inspect.colors[style] ?? [];
  return hasColour && text ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}

export const columns = (): number => (isTTY ? process.stdout.columns || 80 : Infinity);

/** `text` after a lead of `indent` columns, with its further lines aligned under its first. */
export function hanging(lead: string, indent: number, text: string): string {
  const wrap = (line: string): string => {
    const [spaces = ''] = /^ */.exec(line) ?? [];
    const width = Math.max(20, Math.min(columns(), 120) - indent - spaces.length);
    return layout ? layout[0].default(line.trimStart(), width, { hard: true }).replace(/^/gm, spaces) : line;
  };
  return (
    lead +
    text
      .split('\n')
      .map(wrap)
      .join('\n')
      .replaceAll('\n', `\n${' '.repeat(indent)}`)
  );
}

/** Cuts plain text to a number of columns on a terminal. */
export function fit(text: string, width: number): string {
  if (!layout || layout[1].default(text) <= width) return text;
  return `${layout[0].default(text, Math.max(1, width - 1), { hard: true, wordWrap: false, trim: false }).split('\n')[0]}…`;
}

export type Row = [label: string, text: string | false | null | undefined];

const LABEL_WIDTH = 11;

/** Labels in one column and their texts in another. A row with no text is left out. */
export function rows(...all: Row[]): string {
  const line = ([label, text]: Row): string[] =>
    text ? [hanging(paint('dim', label.padEnd(LABEL_WIDTH)), LABEL_WIDTH, text)] : [];
  return all.flatMap(line).join('\n');
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** For whatever is not data. */
export function remark(text: string): void {
  process.stderr.write(`${hanging('', 0, text)}\n`);
}

/** Waits for a slow reader, so that a long output takes no memory. */
export async function stream(chunk: string | Buffer): Promise<void> {
  if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
}
