import parseDuration from 'parse-duration';
import { UserError } from '../../activities/util/user-error.js';

const UNIT = '(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)';
const DURATION = new RegExp(`^(?:(?:\\d+(?:\\.\\d+)?|\\.\\d+) ?${UNIT}(?![a-z])(?:,? ?(?:and )?))+$`);
const LONGEST_MS = 10 * 365 * 86_400_000;
const LONGEST_VALUE = 100;
const SCALE: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };

export const ODD_SPACE = /[^\S \t\n]|\u200b/;

/** Each parser takes a value as people type it, and throws what was wanted instead. */
export type Parser<Value> = (text: string) => Value;

export function durationMs(text: string): number {
  const typed = withDecimalPoint(normal(text));
  if (/^\d+(\.\d+)?$/.test(typed))
    throw new UserError(`a bare number is ambiguous. Give a unit, as in ${typed}m or ${typed}h`);
  const ms = DURATION.test(typed) ? parseDuration(typed.replace(/,|and/g, ' ')) : null;
  if (!ms || ms < 1 || ms > LONGEST_MS) throw new UserError('give a duration above zero, such as 90m, 1h30m or 2 days');
  return Math.round(ms);
}

export function dollarAmount(text: string): number {
  const amount = decimal(normal(text).replace(/^(?:us)?\$ ?|^usd ?| ?(?:\$|usd|dollars?)$/g, ''));
  if (amount > 0) return amount;
  const hint = text.trim() === '' ? " The shell takes $5 for a variable: write 5, or '$5'" : '';
  throw new UserError(`give an amount of US dollars above zero, such as 5 or 0.50${hint && `.${hint}`}`);
}

export function wholeNumber(text: string): number {
  const [, digits = '', scale = ''] = /^(.*?) ?([kmb]?)$/.exec(normal(text)) ?? [];
  const amount = decimal(digits) * (SCALE[scale] ?? 1);
  const whole = scale ? Math.round(amount) : amount;
  if (Number.isSafeInteger(whole) && whole > 0 && (scale || !digits.includes('.'))) return whole;
  throw new UserError('give a whole number above zero');
}

/** Every unit is a power of 1024, as in `docker run --memory` and `du -h`. */
export function byteSize(text: string): number {
  const typed = normal(text);
  if (decimal(typed) > 0)
    throw new UserError(`a bare number is ambiguous. Give a unit, as in ${typed}MB or ${typed}GB`);
  const [, digits = '', unit = ''] = /^(.*?) ?([kmgt])i?b?$/.exec(typed) ?? [];
  const bytes = Math.round(decimal(digits) * 1024 ** ('kmgt'.indexOf(unit) + 1));
  if (Number.isSafeInteger(bytes) && bytes >= 2 ** 20) return bytes;
  throw new UserError('give a size of 1MB or more, such as 512MB or 2GB, or none');
}

export function turnCount(text: string): number {
  if (/[kmb]$/.test(normal(text))) throw new UserError('give a whole number above zero');
  return wholeNumber(text);
}

export function turnNumber(text: string): number {
  if (/^\d{1,9}$/.test(normal(text))) return Number(normal(text));
  throw new UserError("give a turn's number; 0 is the start");
}

export function orNone<Value>(parse: Parser<Value>): Parser<Value | null> {
  return (text) => (text.trim().toLowerCase() === 'none' ? null : parse(text));
}

export function oneOf<Word extends string>(words: readonly Word[]): Parser<Word> {
  return (text) => {
    const word = words.find((known) => known === normal(text));
    if (word) return word;
    throw new UserError(`give one of ${words.join(', ')}`);
  };
}

export function yesOrNo(text: string): boolean {
  if (/^(true|yes|on|1)$/.test(normal(text))) return true;
  if (/^(false|no|off|0)$/.test(normal(text))) return false;
  throw new UserError('give true or false');
}

export function someText(text: string): string {
  if (text.trim() === '' || text.includes('\0')) throw new UserError('give some text');
  return text.trim();
}

/** Runs a parser, and names the value and where it came from in its error. */
export function parseFrom<Value>(source: string, text: string, parse: Parser<Value>): Value {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      `${source} cannot be ${JSON.stringify(text.slice(0, 100))}: ${error.message.replace(/\.$/, '')}.`,
    );
  }
}

function normal(text: string): string {
  if (text.length > LONGEST_VALUE) throw new UserError('it is too long');
  return text.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');
}

/** A comma before one or two digits can only be a decimal one. */
function withDecimalPoint(text: string): string {
  return text.replace(/^(\d+),(\d{1,2})(?!\d)/, '$1.$2');
}

function decimal(text: string): number {
  const plain = /^[1-9]\d{0,2}([,_ ]\d{3})+(\.\d+)?$/.test(text) ? text.replace(/[,_ ]/g, '') : withDecimalPoint(text);
  return /^(\d+(\.\d+)?|\.\d+)$/.test(plain) ? Number(plain) : Number.NaN;
}
