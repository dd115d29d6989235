/** Controls that a terminal would obey, and marks that would hide or reorder text. Tab and newline stay. */
const UNSEEN = /[^\P{Cc}\t\n]|[\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Text from users, models and commands, made safe to print: what would not be seen is spelled out. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`;
  });
}

/** For a file's name, whose line breaks must not start a new row. */
export const visibleLine = (text: string): string => visible(text).replaceAll('\n', '\\n');

/** JSON escapes only some of them by itself. */
export function visibleJson(value: unknown): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(UNSEEN, (character) => character.split('').map(escape).join(''));
}
