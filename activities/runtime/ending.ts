import { setTimeout as sleep } from 'node:timers/promises';
import { ended } from '../../workflows/state/ending.js';
import { type Ending, type Goal, withCheckResults } from '../../workflows/state/goal.js';
import type { Checkpoints, FileChange } from '../checkpoint/types.js';
import { isOutputName } from '../guard/effects/build-output.js';
import type { JournalState } from '../journal/state.js';
import { redactFields } from '../sandbox/secrets/redact.js';
import { freePrivateTmp } from '../sandbox/shell/private-tmp.js';
import { checkpointsOf, withLastCheckpointLock } from '../store/checkpoints.js';
import type { GoalFolder } from '../store/goal-folder.js';
import { redactorFor, strictly } from '../store/redactors.js';
import { commitWork } from './commit-work.js';

/** `clear` must return quickly, so on a large workspace the last checkpoint is left to finish by itself. */
const FINAL_CHANGES_MS = 700;
const LISTED_CHANGES = 200;

/**
 * The one function that ends a goal. Call it with the goal's lock held, once its processes are gone. A full disk does
 * not prevent it, nor does a journal that cannot be read.
 */
export async function endGoal(
  folder: GoalFolder,
  goal: Goal,
  ending: Ending,
  state: JournalState | undefined,
): Promise<Goal> {
  const checked = withCheckResults(goal, state?.evaluation.results ?? []);
  const final = redactFields(
    ended({ ...checked, usage: state?.usage ?? goal.usage }, ending, Date.now()),
    strictly(redactorFor(folder)),
  );
  const { workspace, worktree } = goal.settings;
  const listChanges = (): Promise<string[] | undefined> =>
    withLastCheckpointLock(folder, () => recordFinalChanges(folder, workspace, state?.commands.outside ?? [])).catch(
      () => undefined,
    );
  if (worktree) await commitWork(folder, final, worktree, state?.branch.name, listChanges).catch(() => undefined);
  else await Promise.race([listChanges(), sleep(FINAL_CHANGES_MS, undefined, { ref: false })]);
  freePrivateTmp(['shell', 'shell-audit', 'shell-git'].map((name) => folder.file(name)));
  folder.publish(final);
  folder.deactivate();
  return final;
}

/** Gives the changed paths, unless the workspace could not be read. */
async function recordFinalChanges(
  folder: GoalFolder,
  workspace: string,
  outside: string[],
): Promise<string[] | undefined> {
  const checkpoints = checkpointsOf(folder, workspace);
  try {
    const start = await checkpoints.find('start');
    // No command of the model's runs before the first checkpoint is in, so without one it has changed nothing.
    const files = start ? await changesUpToEnd(checkpoints, start.commit) : [];
    folder.writeFinalChanges({ changes: { total: files.length, files: files.slice(0, LISTED_CHANGES) }, outside });
    return files.map(({ path }) => path);
  } catch {
    folder.writeFinalChanges({ changes: null, outside });
    return undefined;
  } finally {
    await checkpoints.close();
  }
}

async function changesUpToEnd(checkpoints: Checkpoints, start: string): Promise<FileChange[]> {
  checkpoints.timeline.endAbandonedPeriod();
  const end = (await checkpoints.take('end')).commit;
  const files = await checkpoints.changes(await checkpoints.withoutGoal(start, end), end);
  const listed = new Set(files.map(({ path }) => path));
  const isWorthNaming = ({ path }: FileChange): boolean =>
    !listed.has(path) && !path.split('/').some(isOutputName) && !path.endsWith('.log');
  return [...(await checkpoints.ignoredChanges(start, end)).filter(isWorthNaming), ...files];
}
