import { existsSync } from 'node:fs';
import type { Copy } from '../../activities/checkpoint/types.js';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { pidOf } from '../../worker/stack/paths.js';
import { wrongState } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import {
  CACHES,
  deleteGoal,
  deleteIdleCaches,
  followersIn,
  hasIdleCaches,
  type Remains,
  historiesAreGone,
  sizeOf,
  statusIfReadable,
} from '../goals/prune.js';
import { withCheckpoints } from '../goals/checkpoints.js';
import { localStatuses } from '../goals/status.js';
import { count, shortId } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { askYesNo, canPrompt } from '../views/prompt.js';
import { durationMs, parseFrom } from '../settings/values.js';
import { copyLine } from '../views/copies.js';
import { listText } from '../views/list.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function prune(invocation: Invocation<{ olderThan?: string; yes?: boolean }>): Promise<void> {
  const { home, args } = invocation;
  const { olderThan, yes, json } = invocation.options;
  const endedBy = Date.now() - (olderThan === undefined ? 0 : parseFrom('--older-than', olderThan, durationMs));
  const folders = await candidates(invocation, endedBy);
  const caches = args[0] === undefined && olderThan === undefined && hasIdleCaches(home);
  const statuses = folders.flatMap((folder) => statusIfReadable(folder) ?? []);
  const worktrees = statuses.flatMap(({ branch, workspace }) =>
    branch !== null && existsSync(workspace) ? workspace : [],
  );
  const bytes = await sizeOf(home, [
    ...folders.map(({ id }) => `goals/${id}`),
    ...worktrees,
    ...(caches ? [CACHES] : []),
  ]);
  const copies = await onlyCopiesIn(folders);
  const also = caches ? ', and the package caches' : '';
  if (!json) {
    if (folders.length === 0 && args[0] !== undefined)
      return remark(`Goal ${args[0]} ended less than ${olderThan} ago, so it is kept.`);
    if (folders.length === 0 && !caches)
      return remark(`There is no ${olderThan ? 'goal that old' : 'ended goal'} to delete.`);
    if (statuses.length > 0) print(listText(statuses));
    remark(
      `This deletes the journals and checkpoints of ${count(folders.length, 'goal')}${also} (${(bytes / 1e6).toFixed(1)} MB), so logs, diff, restore and resume will no longer work for them. No checkout of yours is touched.`,
    );
    if (worktrees.length > 0) {
      remark(
        `It removes their ${count(worktrees.length, 'worktree')}, ignored files included, except any that has uncommitted changes. A branch is deleted only if it is merged.`,
      );
    }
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
  // A worktree's dependencies can take seconds to delete.
  if (!json && (worktrees.length > 0 || caches)) remark('Deleting...', 'dim');
  const remains: Remains[] = [];
  for (const folder of folders) remains.push(...[(await deleteGoal(folder)) ?? []].flat());
  const deleted = remains.map(({ id }) => id);
  const kept = remains.filter(({ worktree, branch }) => worktree ?? branch);
  if (caches) await deleteIdleCaches(home);
  if (!(await historiesAreGone(home, deleted)))
    remark(
      pidOf(home, 'worker')
        ? 'Temporal still has their histories. The worker deletes them as soon as it can.'
        : 'Temporal still has their histories. They are deleted when the worker next starts, and `goal up` starts it now.',
    );
  if (json) return printJson({ goals: deleted, caches, bytes, copies, kept, deleted: true });
  remark(`Deleted ${count(deleted.length, 'goal')}${also}.`);
  for (const { worktree, branch } of kept) {
    if (worktree)
      remark(
        `Kept the worktree ${worktree.path}: ${worktree.reason}. Once you are done with it, \`git worktree remove\` removes it.`,
        'yellow',
      );
    else remark(`Kept the branch ${branch}, which is not merged or is checked out.`);
  }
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
  const followers = followersIn(home);
  if (args[0] === undefined)
    return localStatuses(home, remark)
      .filter((status) => isOld(status) && !followers.has(status.id))
      .map(({ id }) => new GoalFolder(home, id));
  const folder = await findFolder(invocation, args[0]);
  const status = statusIfReadable(folder);
  if (status?.endedAt === null) throw wrongState(status, 'Only an ended goal can be pruned');
  const follower = status && followers.get(folder.id);
  if (follower)
    throw new UserError(
      `Goal ${follower} is to start from this one's result. Let it begin, or end it with \`goal clear ${shortId(follower)}\`.`,
    );
  return !status || isOld(status) ? [folder] : [];
}
