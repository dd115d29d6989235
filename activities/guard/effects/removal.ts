import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../system/files.js';
import { isFolder } from '../../system/inspect.js';
import { absolute, type Call, literal, type Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { FD_RUNS } from '../reading/item-runners.js';
import type { Effect } from '../rules/rule.js';
import { isOutputName } from './build-output.js';
import { foundBy } from './find.js';
import { expandGlob } from './glob.js';
import { Loss } from './loss.js';
import { list } from './wording.js';

const MAX_PATH = 4096;
const NARROWS = /^(grep|egrep|rg|sort|uniq|head|tail|tac|tee)$/;
const REMOVES_TREE = /\b(?:rmtree|rmSync|rmdirSync|rm_rf?|remove_tree)\(\s*['"]([^'"\n]{1,500})['"]\s*[,)]/g;
const UNFORESEEN = /\$\{[^}]*\}|\$\(\([^)]*\)\)|\$\([^()]*\)|\$\w+|`[^`]*`/g;

/** `rm` of single files in the workspace is ordinary work. Trees, globs, piped lists and files elsewhere are judged. */
export function assessRm(call: Call, line: Line): Promise<Effect | undefined> {
  const options = readOptions(call.words);
  const recursive = options.has('r R recursive');
  const isSweeping = ({ text, known, glob, each, from }: Word): boolean => {
    const path = known && !call.place ? absolute(call.cwd, text) : undefined;
    const elsewhere = path ? !isWithin(line.context.workspace, path) : call.place !== undefined;
    return glob || each || elsewhere || from.some(({ program }) => /^(find|ls|git)$/.test(program));
  };
  return assessRemoval(recursive ? options.operands : options.operands.filter(isSweeping), call, line, { recursive });
}

/** Code on the command line that removes a tree by a path which it spells out. */
export function assessInlineRemoval(call: Call, line: Line): Promise<Effect | undefined> {
  const code = readOptions(call.words, 'c e eval', { inOrder: true }).value('c e eval') ?? '';
  const paths = code.includes('chdir') ? [] : Array.from(code.matchAll(REMOVES_TREE), ([, path = '']) => literal(path));
  return assessRemoval(paths, call, line);
}

/** What the user would lose if these paths went. */
export async function assessRemoval(
  targets: Word[],
  call: Call,
  line: Line,
  { recursive = true } = {},
): Promise<Effect | undefined> {
  const loss = new Loss(line.context);
  for (const target of targets.filter(({ text }) => text !== '')) {
    const paths = call.place ? elsewhere(target, call, line) : pathsOf(target, call, line, recursive);
    // The user's own scripts clean up after themselves, by paths that we often cannot follow.
    if (!paths && (call.place || !call.script?.users)) loss.doubt(describe(target, call));
    const through = target.text.endsWith('/') || target.text.endsWith('/.');
    for (const path of paths ?? []) {
      if (recursive || !isFolder(line.context.hostPath(path))) await loss.add(path, { through });
    }
  }
  return loss.effect();
}

/** Undefined if they cannot be foreseen. */
function pathsOf(target: Word, call: Call, line: Line, recursive: boolean): string[] | undefined {
  const { context, disk } = line;
  if (isOutputName(basename(target.text))) return [];
  if (!target.known && /^(\$\w+|\$\{\w+\}|\$\(.*\)|`.*`)\/?$/s.test(target.text))
    return listed(target.from, line, recursive);

  if (target.text.length > MAX_PATH) return undefined;
  // What varies in `build/$name` is judged as a `*`. A path that begins with it could be anywhere.
  const text = target.known ? target.text : target.text.replace(UNFORESEEN, '*');
  if (!target.known && /^[*~]|[$`]/.test(text)) return undefined;
  const path = absolute(call.cwd, text);
  if (!path) return undefined;
  const isPattern = target.glob || !target.known;
  const matching = (each: string): string[] | undefined => (isPattern ? expandGlob(each, context) : [each]);
  const now = matching(path);
  const arriving = [...disk.moved].flatMap(([to, from]) => {
    if (isWithin(to, path)) return matching(join(from, path.slice(to.length))) ?? [from];
    return isWithin(isPattern ? dirname(path) : path, to) ? [from] : [];
  });
  return now && [...now, ...arriving];
}

/** The paths that these calls would print. A filter only narrows a list, so the whole list is judged. */
function listed(from: readonly Call[], line: Line, recursive: boolean): string[] | undefined {
  const [source] = from;
  if (!source || from.length > 1) return undefined;
  if (source.program === 'find') return foundBy(source, line.context, { folders: recursive });
  if (/^fd(find)?$/.test(source.program)) return fdFindsOnlyOutput(source) ? [] : undefined;
  const { operands } = readOptions(source.words);
  if (source.program === 'ls' && !source.args.some((arg) => /^-\w*[aAR]/.test(arg))) {
    const lists = (operands.length > 0 ? operands : [{ ...literal('*'), glob: true }]).map((word) =>
      pathsOf(word, source, line, recursive),
    );
    return lists.includes(undefined) ? undefined : lists.flatMap((paths) => paths ?? []);
  }
  if (!NARROWS.test(source.program) || source.stdin.length === 0) return undefined;
  return keepsOnlyOutput(source) ? [] : listed(source.stdin, line, recursive);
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

/** We cannot look at another machine's files, so only what is plainly disposable there passes. */
function elsewhere(target: Word, call: Call, line: Line): string[] | undefined {
  if (call.place?.isFresh) return [];
  const [source] = target.from;
  if (source?.program === 'find') return foundBy(source, line.context, { folders: true });
  const disposable = target.text.startsWith('/tmp/') || target.text.split('/').some(isOutputName);
  return disposable && !target.text.includes('..') ? [] : undefined;
}

function describe({ text, typed = text, from, each }: Word, { place }: Call): string {
  if (each)
    return `whatever ${list(from.map(({ program, args }) => [program, ...args].join(' '))) || 'its input'} lists`;
  return place ? typed : `${typed}, which cannot be told before it runs`;
}
