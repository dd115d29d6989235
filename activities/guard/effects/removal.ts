import { isWithin } from '../../util/files.js';
import { absolute, type Call, type Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { isOutputName } from './build-output.js';
import { foundBy } from './find.js';
import { inlineWrites } from './inline-code.js';
import { Loss } from './loss.js';
import { pathsOf } from './moves.js';
import { addWrites } from './overwriting.js';
import { list } from './wording.js';

/** `rm` of single files that a checkpoint holds is ordinary work. Trees, globs, piped lists and other files are not. */
export async function assessRm(call: Call, line: Line): Promise<Effect | undefined> {
  const options = readOptions(call.words);
  const recursive = options.has('r R recursive');
  const isSweeping = ({ text, known, glob, each, from }: Word): boolean => {
    const path = known && !call.place ? absolute(call.cwd, text) : undefined;
    const elsewhere = path ? !isWithin(line.context.workspace, path) : call.place !== undefined;
    return recursive || glob || each || elsewhere || from.some(({ program }) => /^(find|ls|git)$/.test(program));
  };
  const loss = new Loss(line.context, line.hits);
  for (const target of options.operands) {
    if (isSweeping(target)) await addSweep(loss, target, call, line, recursive);
    else await addWrites(loss, [{ action: 'remove', target }], call, line);
  }
  return loss.effect();
}

/** Code on the command line that removes a tree by a path which it spells out, and whatever else it writes. */
export async function assessInlineRemoval(call: Call, line: Line): Promise<Effect | undefined> {
  const writes = inlineWrites(call);
  const trees = writes.filter(({ recursive }) => recursive);
  if (trees.length === 0) return undefined;
  const loss = new Loss(line.context, line.hits);
  for (const { target } of trees) await addSweep(loss, target, call, line, true);
  if (!call.place) await addWrites(loss, writes, call, line);
  return loss.effect();
}

/** What the user would lose if these paths went. */
export async function assessRemoval(
  targets: Word[],
  call: Call,
  line: Line,
  { recursive = true } = {},
): Promise<Effect | undefined> {
  const loss = new Loss(line.context, line.hits);
  for (const target of targets) await addSweep(loss, target, call, line, recursive);
  return loss.effect();
}

async function addSweep(loss: Loss, target: Word, call: Call, line: Line, recursive: boolean): Promise<void> {
  if (target.text === '') return;
  const reach = { recursive, through: target.text.endsWith('/') || target.text.endsWith('/.') };
  const paths = call.place ? elsewhere(target, call, line) : pathsOf(target, call, line, reach);
  // The user's own scripts clean up after themselves, by paths that we often cannot follow.
  if (!paths && (call.place || !call.script?.users)) {
    loss.doubt(describe(target, call));
    if (!call.place) line.hits.add(line.context.workspace);
  }
  for (const path of paths ?? []) await loss.add(path, reach);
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
  return place ? typed : `${typed}, which is not known until the command runs`;
}
