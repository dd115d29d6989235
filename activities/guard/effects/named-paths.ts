import { basename } from 'node:path';
import { absolute, type Call, literal, type Word } from '../reading/call.js';
import { FD_RUNS } from '../reading/item-runners.js';
import { readOptions } from '../reading/options.js';
import type { GuardContext } from '../types.js';
import { isOutputName } from './build-output.js';
import { foundBy } from './find.js';
import { expandGlob } from './glob.js';

const MAX_PATH = 4096;
const NARROWS = /^(grep|egrep|rg|sort|uniq|head|tail|tac|tee)$/;
const UNFORESEEN = /\$\{[^}]*\}|\$\(\([^)]*\)\)|\$\([^()]*\)|\$\w+|`[^`]*`/g;
const WHOLLY_UNFORESEEN = /^(\$\w+|\$\{\w+\}|\$\(.*\)|`.*`)\/?$/s;

/** An absolute path, or a glob of them. */
export interface Pattern {
  path: string;
  glob: boolean;
}

/** The paths that a word names on the disk as it is now. Undefined if they cannot be foreseen. */
export function namedPaths(word: Word, call: Call, context: GuardContext, folders: boolean): string[] | undefined {
  if (!word.known && WHOLLY_UNFORESEEN.test(word.text)) return listed(word.from, context, folders);
  const pattern = patternOf(word, call);
  return (pattern && matching(pattern, context)) ?? (isOutputName(basename(word.text)) ? [] : undefined);
}

/** What varies in `build/$name` is judged as a `*`. A path that begins with it could be anywhere. */
export function patternOf({ text, known, glob }: Word, { cwd }: Call): Pattern | undefined {
  if (text.length > MAX_PATH) return undefined;
  const general = known ? text : text.replace(UNFORESEEN, '*');
  const path = !known && /^[*~]|[$`]/.test(general) ? undefined : absolute(cwd, general);
  return path ? { path, glob: glob || !known } : undefined;
}

export function matching({ path, glob }: Pattern, context: GuardContext): string[] | undefined {
  return glob ? expandGlob(path, context) : [path];
}

/** The paths that these calls would print. A filter only narrows a list, so the whole list is judged. */
function listed(from: readonly Call[], context: GuardContext, folders: boolean): string[] | undefined {
  const [source] = from;
  if (!source || from.length > 1) return undefined;
  if (source.program === 'find') return foundBy(source, context, { folders });
  if (/^fd(find)?$/.test(source.program)) return fdFindsOnlyOutput(source) ? [] : undefined;
  const { operands } = readOptions(source.words);
  if (source.program === 'ls' && !source.args.some((arg) => /^-\w*[aAR]/.test(arg))) {
    const lists = (operands.length > 0 ? operands : [{ ...literal('*'), glob: true }]).map((word) =>
      namedPaths(word, source, context, folders),
    );
    return lists.includes(undefined) ? undefined : lists.flatMap((paths) => paths ?? []);
  }
  if (!NARROWS.test(source.program) || source.stdin.length === 0) return undefined;
  return keepsOnlyOutput(source) ? [] : listed(source.stdin, context, folders);
}

function fdFindsOnlyOutput({ words, args }: Call): boolean {
  const end = args.findIndex((arg) => FD_RUNS.test(arg));
  const options = readOptions(end < 0 ? words : words.slice(0, end), 'e extension t type d max-depth E exclude');
  const endings = options.values('e extension').map(({ text }) => `.${text}`);
  const names = endings.length > 0 ? endings : [options.operands[0]?.text.replace(/[\\^$]/g, '') ?? ''];
  return names.every((name) => !name.includes('|') && isOutputName(name));
}

function keepsOnlyOutput({ program, words }: Call): boolean {
  const options = readOptions(words);
  const choices = options.operands[0]?.text.replace(/[\\()^$/]/g, '').split('|');
  return /grep|rg/.test(program) && !options.has('v invert-match') && choices?.every(isOutputName) === true;
}
