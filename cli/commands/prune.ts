import type { Copy } from '../../activities/checkpoint/types.js';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { wrongState } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import {
  CACHES,
  deleteGoal,
  deleteIdleCaches,
  hasIdleCaches,
  historiesAreGone,
  sizeOf,
  statusIfReadable,
} from '../goals/prune.js';
import { withCheckpoints } from '../goals/checkpoints.js';
import { localStatuses } from '../goals/status.js';
import { count } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { askYesNo, canPrompt } from '../views/prompt.js';
import { durationMs, parseFrom } from '../settings/values.js';
import { copyLine } from '../views/copies.js';
import { listText } from '../views/list.js';
import { shortId } from '../views/parts.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function prune(invocation: Invocation<{ olderThan?: string; yes?: boolean }>): Promise<void> {
  const { home, args } = invocation;
  const { olderThan, yes, json } = invocation.options;
  const endedBy = Date.now() - (olderThan === undefined ? 0 : parseFrom('--older-than', olderThan, durationMs));
  const folders = await candidates(invocation, endedBy);
  const caches = args[0] === undefined && olderThan === undefined && hasIdleCaches(home);
  const bytes = await sizeOf(home, [...folders.map(({ id }) => `goals/${id}`), ...(caches ? [CACHES] : [])]);
  const copies = await onlyCopiesIn(folders);
  const also = caches ? ', and the package caches' : '';
  if (!json) {
    if (folders.length === 0 && !caches)
      return remark(`There is no ${olderThan ? 'goal that old' : 'ended goal'} to delete.`);
    const statuses = folders.flatMap((folder) => statusIfReadable(folder) ?? []);
    if (statuses.length > 0) print(listText(statuses));
    remark(
      `This deletes the journals and checkpoints of ${count(folders.length, 'goal')}${also} (${(bytes / 1e6).toFixed(1)} MB): no more logs, diff, restore or resume. No workspace is touched.`,
    );
    if (copies.length > 0) {
      remark('These versions of files exist nowhere else. `goal restore GOAL --copy ID` puts one back.', 'yellow');
      print(copies.map((copy) => `${shortId(copy.goal)}  ${copyLine(copy)}`).join('\n'));
    }
  }
  const isAgreed = yes || (!json && canPrompt() && (await askYesNo('Delete them?')));
  if (!isAgreed) {
    if (json) printJson({ goals: folders.map(({ id }) => id), caches, bytes, copies, deleted: false });
    return remark('Nothing was deleted. Add --yes to delete them without being asked.');
  }
  const deleted: string[] = [];
  for (const folder of folders) if (await deleteGoal(folder)) deleted.push(folder.id);
  if (caches) await deleteIdleCaches(home);
  if (!(await historiesAreGone(home, deleted)))
    remark('Temporal still has their histories. The worker deletes them as soon as it and the server run.');
  if (json) printJson({ goals: deleted, caches, bytes, copies, deleted: true });
  else remark(`Deleted ${count(deleted.length, 'goal')}${also}.`);
}

async function onlyCopiesIn(folders: GoalFolder[]): Promise<(Copy & { goal: string })[]> {
  const copies = [];
  for (const folder of folders) {
    // A goal that is damaged must still be deletable.
    const found = await withCheckpoints(folder, (store) => store.copies()).catch(() => []);
    copies.push(found.map((copy) => ({ goal: folder.id, ...copy })));
  }
  return copies.flat();
}

/** A goal that cannot be read may not have ended, so it goes only when it is named. */
async function candidates(invocation: Invocation, endedBy: number): Promise<GoalFolder[]> {
  const { home, args } = invocation;
  const isOld = ({ endedAt }: FullStatus): boolean => endedAt !== null && endedAt <= endedBy;
  if (args[0] === undefined)
    return localStatuses(home, remark)
      .filter(isOld)
      .map(({ id }) => new GoalFolder(home, id));
  const folder = await findFolder(invocation, args[0]);
  const status = statusIfReadable(folder);
  if (status?.endedAt === null) throw wrongState(status, 'Only an ended goal can be pruned');
  return !status || isOld(status) ? [folder] : [];
}
