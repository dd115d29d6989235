import { basename, join } from 'node:path';
import { entriesIn, inspect, isFolder } from '../../util/inspect.js';
import { absolute, type Call, literal, type Word } from '../reading/call.js';
import type { GuardContext } from '../types.js';
import { isOutputName } from './build-output.js';
import { compileFind } from './find-expression.js';
import { expandGlob } from './glob.js';

const MAX_VISITED = 100_000;

/** The paths that a `find` may act on, except build output. Undefined if they cannot be worked out. */
export function foundBy(call: Call, context: GuardContext, { folders }: { folders: boolean }): string[] | undefined {
  const words = call.words.filter(({ text }) => !/^-[HLPE]$/.test(text));
  const start = words.findIndex(({ text }) => /^[-(!]/.test(text));
  const roots = start < 0 ? words : words.slice(0, start);
  const expression = start < 0 ? [] : words.slice(start).map(({ text, known }) => (known ? text : '*'));
  const decide = compileFind(expression);
  if (!decide({}).selected) return [];
  if (call.place) return undefined;

  const depth = (option: string): number =>
    expression.includes(option) ? Number(expression[expression.indexOf(option) + 1]) : Number.NaN;
  const [least, most] = [depth('-mindepth'), depth('-maxdepth')];
  const queue = startingPoints(roots.length > 0 ? roots : [literal('.')], call, context);
  if (!queue) return undefined;
  const found: string[] = [];
  for (const { path, shown, folder, level } of queue) {
    if (queue.length > MAX_VISITED) return undefined;
    const { selected, pruned } = level < least ? { selected: false, pruned: false } : decide({ path: shown, folder });
    const taken = selected && (folders || !folder);
    if (taken) found.push(path);
    if (taken || !folder || pruned || level >= most || isOutputName(basename(path))) continue;
    for (const entry of entriesIn(context.hostPath(path))) {
      const below = `${shown.replace(/\/$/, '')}/${entry.name}`;
      queue.push({ path: join(path, entry.name), shown: below, folder: entry.isDirectory(), level: level + 1 });
    }
  }
  return found;
}

interface Visit {
  path: string;
  shown: string;
  folder: boolean;
  level: number;
}

function startingPoints(roots: Word[], { cwd }: Call, context: GuardContext): Visit[] | undefined {
  const visits: Visit[] = [];
  for (const { text, known, glob } of roots) {
    const root = known ? absolute(cwd, text) : undefined;
    const paths = root && glob ? expandGlob(root, context) : root && [root];
    if (!paths) return undefined;
    for (const path of paths.filter((each) => inspect(context.hostPath(each)))) {
      visits.push({ path, shown: glob ? path : text, folder: isFolder(context.hostPath(path)), level: 0 });
    }
  }
  return visits;
}
