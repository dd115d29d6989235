import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { repositoryAt } from '../../activities/store/repository-goals.js';
import { UserError } from '../../activities/util/user-error.js';
import type { Worktree } from '../../workflows/state/goal.js';
import type { Flags } from '../settings/catalog.js';
import { findFolder, type Location } from './find.js';
import { goalIn } from './status.js';
import { workspaceOf } from './workspace.js';

interface Followed {
  id: string;
  worktree: Worktree | undefined;
  /** A follower works as the goal before it did: in a worktree and its queue, or in the same checkout. */
  flags: Flags;
}

/** The goal that `--after` names, if a goal that is started here with these flags can follow it. */
export async function goalToFollow({ home, cwd }: Location, typed: string, flags: Flags): Promise<Followed> {
  const folder: GoalFolder = await findFolder({ home, cwd }, typed).catch((error: unknown) => {
    throw error instanceof UserError
      ? new UserError(
          `--after: ${error.message} A goal that was pruned cannot be followed: merge its branch, and start without --after.`,
        )
      : error;
  });
  const { id } = folder;
  const { kind, workspace, worktree, queue } = goalIn(folder).settings;
  const here = workspaceOf(cwd);
  if (kind === 'loop') throw new UserError(`--after: ${id} is a loop, which is never met. Name a goal.`);
  if (worktree ? repositoryAt(worktree.checkout) !== repositoryAt(here) : workspace !== here) {
    throw new UserError(
      `--after: goal ${id} belongs to ${worktree?.checkout ?? workspace}. Start this one there, or add -C and that path.`,
    );
  }
  if (worktree) return { id, worktree, flags: { worktree: true, queue: flags.queue ?? queue } };
  if (flags.worktree || flags.queue) {
    throw new UserError(
      `--after: goal ${id} works in your checkout, and a new worktree would lack its uncommitted work. Leave out --worktree, --queue and --branch, and this goal follows it there.`,
    );
  }
  return { id, worktree, flags: { worktree: false, queue: false } };
}
