import type { EndingOf } from '../../workflows/state/queue.js';
import { toRaw } from '../checkpoint/raw-paths.js';
import { findRepository } from '../checkpoint/scan/repository.js';
import { attempt } from '../util/inspect.js';
import { GoalFolder } from './goal-folder.js';

/** The active goals of this goal's repository, in any of its worktrees. It is among them if it is active. */
export function activeGoalsBeside(folder: GoalFolder): GoalFolder[] {
  const repository = repositoryOf(folder);
  return GoalFolder.ids(folder.home)
    .map((id) => new GoalFolder(folder.home, id))
    .filter((other) => other.isActive && repository !== undefined && repositoryOf(other) === repository);
}

export function endingsIn(home: string): EndingOf {
  return (id) => {
    const folder = new GoalFolder(home, id);
    return folder.isActive ? 'active' : (attempt(() => folder.readPublished())?.ending?.state ?? 'deleted');
  };
}

/** The same for all worktrees of one repository. */
export function repositoryAt(checkout: string): string {
  return findRepository(toRaw(checkout))?.common ?? checkout;
}

function repositoryOf(folder: GoalFolder): string | undefined {
  const settings = attempt(() => folder.readPublished())?.settings;
  return settings && repositoryAt(settings.worktree?.checkout ?? settings.workspace);
}
