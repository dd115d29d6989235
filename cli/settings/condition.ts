import { resolve } from 'node:path';
import { redactor } from '../../activities/sandbox/secrets/variables.js';
import { UserError } from '../../activities/util/user-error.js';
import type { SettingValues } from './parse.js';
import { readText } from './text-file.js';
import { dollarAmount, durationMs, parseFrom, turnCount } from './values.js';

const MAX_CHARS = 4000;
const MAX_BYTES = 64 * 1024;

const NUMBER_WORDS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** After "or", or as a sentence of its own: "retries stop after 3 attempts" is part of a condition. */
const STOP_CLAUSE =
  /(?:[\s,;.(—–-]+or(?:\s+else)?\s|[.;]\s|\n|(?<=[!?])\s)\s*(?:stop|give\s+up)\s+after\s+([^()\n]{1,60}?)[\s.!)]*$/i;
const TURNS = /^(\S+) (?:turns?|attempts?|try|tries|rounds?|iterations?)$/;
const TIME =
  /^[\d.]+ ?(?:[smhd](?![a-z])|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?)(?:[ ,\d.]|and|[smhd](?![a-z])|sec\w*|min\w*|h(?:ou)?rs?)*$/;
const COST = /^(?:\$[\d.,]+|[\d.,]+ (?:dollars?|usd))$/;

/** The condition from the argument or from `--file`; undefined if neither was given. */
export async function typedCondition(
  argument: string | undefined,
  file: string | undefined,
  cwd: string,
): Promise<string | undefined> {
  if (file === undefined) return argument;
  if (argument !== undefined) throw new UserError('Give the condition as an argument or with --file, not both.');
  const text = await readText(file === '-' ? file : resolve(cwd, file), MAX_BYTES);
  if (text.trim() === '') throw new UserError(`--file ${file} gave no text. Write the condition in it.`);
  return text;
}

/** Words of the user's that go to a model: tidied, within the limit, and without the secrets of their shell. */
export function userText(typed: string, what: string): string {
  const text = typed.replace(/\r\n?/g, '\n').trim().toWellFormed();
  if (/^[\s\p{Cf}]*$/u.test(text)) throw new UserError(`The ${what} is empty. Give it as one argument, in quotes.`);
  const length = Array.from(text).length;
  if (length <= MAX_CHARS) return redactor(process.env)(text);
  throw new UserError(
    `The ${what} has ${length.toLocaleString('en')} characters, and the limit is ${MAX_CHARS.toLocaleString('en')}. Put the detail in a file of the project, and name that file.`,
  );
}

/** Takes a trailing "or stop after 20 turns" off the condition and makes it a cap, which code enforces. */
export function takeStopClause(text: string): { condition: string; caps: SettingValues } {
  const clause = STOP_CLAUSE.exec(text);
  const limits = clause?.[1]?.split(/\s+or\s+(?:after\s+)?/i).map(capIn) ?? [];
  if (!clause || clause.index === 0 || limits.includes(undefined)) return { condition: text, caps: {} };
  return { condition: text.slice(0, clause.index).trim(), caps: Object.assign({}, ...limits) };
}

function capIn(words: string): SettingValues | undefined {
  const limit = words
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/^[a-z]+/, digitsFor);
  const turns = TURNS.exec(limit)?.[1];
  const source = 'The limit after "stop after"';
  if (turns !== undefined) return { maxTurns: parseFrom(source, turns, turnCount) };
  if (TIME.test(limit)) return { maxTime: parseFrom(source, limit, durationMs) };
  return COST.test(limit) ? { maxCost: parseFrom(source, limit, dollarAmount) } : undefined;
}

function digitsFor(word: string): string {
  const value = { a: 1, an: 1, fifteen: 15, twenty: 20, thirty: 30, fifty: 50 }[word] ?? NUMBER_WORDS.indexOf(word) + 1;
  return value > 0 ? String(value) : word;
}
