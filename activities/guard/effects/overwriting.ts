import { join } from 'node:path';
import { entriesIn, isFolder } from '../../util/inspect.js';
import type { Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import type { Effect } from '../rules/rule.js';
import type { GuardContext } from '../types.js';
import { type Copy, copiesOf } from './copies.js';
import { inlineWrites } from './inline-code.js';
import { Loss } from './loss.js';
import { pathsOf, traceBack } from './moves.js';
import { isScratch } from './ownership.js';
import { type Write, writesOf } from './writers.js';

/** The files of the user's that a call would overwrite or remove, and that no checkpoint holds. */
export async function assessWrites(call: Call, line: Line): Promise<Effect | undefined> {
  if (call.place) return undefined;
  const loss = new Loss(line.context, line.hits);
  await addWrites(loss, [...writesOf(call), ...inlineWrites(call)], call, line);
  for (const copy of copiesOf(call, line.context)) await addCopy(loss, copy, call, line);
  return loss.effect();
}

export async function addWrites(loss: Loss, writes: Write[], call: Call, line: Line): Promise<void> {
  for (const { action, target, recursive } of writes.filter((write) => write.target.text !== '')) {
    const reach = { recursive, through: action !== 'remove', unsavedOnly: true };
    const paths = pathsOf(target, call, line, reach);
    if (!paths && target.from.length > 0 && call.cwd) line.hits.add(call.cwd);
    for (const path of paths ?? []) {
      if (action === 'change') line.hits.add(path, reach);
      else await loss.add(path, reach);
    }
  }
}

async function addCopy(loss: Loss, { kind, from, to, replaces }: Copy, call: Call, line: Line): Promise<void> {
  const { context, hits } = line;
  const sources = from ? traceBack([{ path: from, glob: false }], call, line, { recursive: true }) : [];
  if (kind === 'move') {
    // The goal's scratch is deleted with the goal.
    const isDiscarded = to !== undefined && (to === '/dev/null' || isScratch(to, context));
    for (const source of sources) {
      if (isDiscarded) await loss.add(source, { recursive: true, unsavedOnly: true });
      else hits.add(source);
    }
    if (!from && call.cwd) hits.add(call.cwd);
  }
  if (!to) return;

  const reach = { through: kind === 'copy', unsavedOnly: true };
  const isMerged = isFolder(context.hostPath(to));
  if (isMerged && !from) hits.add(to, reach);
  const replaced = isMerged ? sources.flatMap((source) => filesInBoth(source, to, context)) : [to];
  const patterns = replaced.map((path) => ({ path, glob: false }));
  for (const path of traceBack(patterns, call, line, reach)) {
    if (replaces) await loss.add(path, reach);
    else if (kind !== 'link') hits.add(path, reach);
  }
}

/** What lies in `to` under the name of something in `from`, at any depth. */
function filesInBoth(from: string, to: string, context: GuardContext): string[] {
  const present = new Set(entriesIn(context.hostPath(to)).map(({ name }) => name));
  return entriesIn(context.hostPath(from))
    .filter(({ name }) => present.has(name))
    .flatMap((entry) => {
      const path = join(to, entry.name);
      return entry.isDirectory() ? filesInBoth(join(from, entry.name), path, context) : path;
    });
}
