import { once } from 'node:events';
import { inspect, stripVTControlCharacters } from 'node:util';
import { visible, visibleJson } from './visible.js';

const { stdout, stderr } = process;
/** Piped text is never wrapped, so it need not pay for these. */
const layout =
  stdout.isTTY || stderr.isTTY ? await Promise.all([import('wrap-ansi'), import('string-width')]) : undefined;

const WIDEST_PROSE = 120;
const GLUE = '\u00a0';

export type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';

export function paint(style: Style, text: string, output: NodeJS.WriteStream = stdout): string {
  const [on, off] = inspect.colors[style] ?? [];
  const hasColour = output.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return hasColour && text ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}

export const columns = (output: NodeJS.WriteStream = stdout): number =>
  output.isTTY ? output.columns || 80 : Infinity;

export const widthOf = (text: string): number => layout?.[1].default(text) ?? stripVTControlCharacters(text).length;

/** `text` after a lead of `indent` columns, with its further lines aligned under its first. */
export function hanging(lead: string, indent: number, text: string, output: NodeJS.WriteStream = stdout): string {
  const room = Math.max(20, Math.min(columns(output), WIDEST_PROSE) - indent);
  const indented = (lines: string): string => lead + lines.replaceAll('\n', `\n${' '.repeat(indent)}`);
  if (!layout || !output.isTTY) return indented(text);
  const wrap = (line: string): string => {
    const spaced = line.replaceAll('\t', '    ');
    if (widthOf(spaced) <= room) return spaced;
    const spaces = ' '.repeat(Math.min(spaced.search(/[^ ]|$/), room / 2));
    // The terminal's own wrapping would run into the labels. Without labels, a long path is left whole so that it can
    // be copied.
    const broken = layout[0].default(respaceHints(spaced, ' ', GLUE), room - spaces.length, { hard: indent > 0 });
    return respaceHints(broken, GLUE, ' ').replace(/^/gm, spaces);
  };
  return indented(text.split('\n').map(wrap).join('\n'));
}

/** A command that we suggest stays on one line, to be copied. */
function respaceHints(text: string, from: string, to: string): string {
  return text.replace(/`goal\s[^`]{1,50}`/g, (hint) => hint.replaceAll(from, to));
}

/** Plain text as one line, cut to a number of columns on a terminal. */
export function fit(text: string, width: number): string {
  const line = text.replace(/[\t\n]/g, ' ');
  if (!layout || widthOf(line) <= width) return line;
  return `${layout[0].default(line, Math.max(1, width - 1), { hard: true, wordWrap: false, trim: false }).split('\n')[0]}…`;
}

export type Row = [label: string, text: string | false | null | undefined, bullet?: string];

const LABEL_WIDTH = 11;

/** Labels in one column and their texts in another. A row with no text is left out. */
export function rows(...all: Row[]): string {
  const line = ([label, text, bullet]: Row): string[] => {
    const lead = paint('dim', label.padEnd(LABEL_WIDTH)) + (bullet ? `${bullet} ` : '');
    return text ? [hanging(lead, widthOf(lead), text)] : [];
  };
  return all.flatMap(line).join('\n');
}

export function print(text: string): void {
  stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(visibleJson(value));
}

/** For whatever is not data. */
export function remark(text: string, style?: Style): void {
  const shown = hanging('', 0, visible(text), stderr);
  stderr.write(`${style ? paint(style, shown, stderr) : shown}\n`);
}

/** Waits for a slow reader, so that a long output takes no memory. */
export async function stream(chunk: string | Buffer): Promise<void> {
  if (!stdout.write(chunk)) await once(stdout, 'drain');
}
