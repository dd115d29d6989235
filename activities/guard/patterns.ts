import { GITHUB_READ, type PatternWord, parsePattern } from './allow.js';
import { readsGithub } from './effects/github.js';
import type { Call, Word } from './reading/call.js';

const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;

interface Match {
  /** Match the program by its bare name, wherever it lies. */
  anyPath?: boolean;
  /** Words that a `*` does not stand for. */
  mustBeNamed?: (word: Word) => boolean;
}

/** Whether a pattern from `--allow` or from a user's rule covers a call. */
export function matchesPattern(pattern: string, call: Call, { anyPath, mustBeNamed }: Match = {}): boolean {
  const typed = call.name.text.replace(SYSTEM_FOLDER, '');
  if (pattern.trim() === GITHUB_READ) {
    return (anyPath || typed === call.program) && readsGithub(call) && !call.words.some((word) => mustBeNamed?.(word));
  }
  const [program, ...wanted] = parsed(pattern);
  const names = anyPath ? [call.program, typed, typed.replace(/^\.\//, '')] : [typed];
  if (!program || !(names.includes(program.text) || same(program, call.name))) return false;

  const takesRest = wanted.at(-1)?.wild;
  if (takesRest ? call.words.length < wanted.length - 1 : call.words.length !== wanted.length) return false;
  return call.words.every((word, at) => {
    const expected = wanted[at] ?? { text: '*', wild: true };
    return expected.wild ? !mustBeNamed?.(word) : same(expected, word);
  });
}

function same({ text }: PatternWord, word: Word): boolean {
  return text === word.text || text === word.typed;
}

const cache = new Map<string, PatternWord[]>();

function parsed(pattern: string): PatternWord[] {
  const words = cache.get(pattern) ?? parsePattern(pattern);
  cache.set(pattern, words);
  return words;
}
