import { parse, type WordPart } from 'unbash';
import { UserError } from '../util/user-error.js';

export const GITHUB_READ = '@github-read';

/** A word of a pattern. A `*` that was quoted is no wildcard. */
export interface PatternWord {
  text: string;
  wild: boolean;
}

/** Throws a UserError that says how to fix a pattern which could never match. */
export function validateAllowPattern(pattern: string): void {
  if (pattern.trim() !== GITHUB_READ) parsePattern(pattern);
}

/** What a pattern covers, in words that leave a model nothing to guess. */
export function describePattern(pattern: string): string {
  if (pattern.trim() === GITHUB_READ) {
    return '`gh` commands that only read (view, list, checks, diff, watch, GET requests of `gh api`), and `git fetch` from a remote that the user set up';
  }
  const words = parsePattern(pattern);
  const takesRest = words.at(-1)?.wild;
  const notes = [
    takesRest
      ? 'the last * is any further arguments, or none'
      : 'exactly these words, with no other option or argument',
    takesRest && words.length > 2 && 'nothing may come between the words before it',
    words.slice(0, -1).some(({ wild }) => wild) && 'an earlier * is one word',
    words.some(({ wild }) => wild) && 'a * never stands for a forced push, a deletion by push or a secret',
  ];
  return `\`${pattern.trim()}\` (${notes.filter(Boolean).join('; ')})`;
}

export function parsePattern(pattern: string): PatternWord[] {
  const refuse = (problem: string): UserError => new UserError(`The pattern ${JSON.stringify(pattern)} ${problem}`);
  if (pattern.trim().startsWith('@')) throw refuse(`names no known set. The only set is ${GITHUB_READ}.`);
  const { commands, errors } = parse(pattern);
  const [statement] = commands;
  if (errors?.[0]) throw refuse(`is not valid shell (${errors[0].message}). Check its quotes and brackets.`);
  if (!statement) throw refuse('is empty. Give the words of one command, such as "git push origin *".');

  const { command } = statement;
  if (commands.length > 1 || statement.background || command.type !== 'Command') {
    throw refuse('is more than one simple command. Give each command of a chain or pipe its own pattern.');
  }
  if (!command.name || command.prefix.length > 0 || command.redirects.length > 0) {
    throw refuse('sets a variable or redirects. Give only the program and its arguments.');
  }
  if (command.name.text === '*') throw refuse('would match every command. Begin it with the name of a program.');
  return [command.name, ...command.args].map((word) => {
    if (word.type === 'Assignment') return { text: word.text, wild: false };
    const parts = word.parts?.flatMap((part): readonly WordPart[] =>
      part.type === 'DoubleQuoted' ? part.parts : [part],
    );
    if (parts?.some(({ type }) => type === 'CommandExpansion' || type === 'ProcessSubstitution')) {
      throw refuse('holds another command. Write * for a word that varies.');
    }
    return { text: word.value, wild: word.text === '*' };
  });
}
