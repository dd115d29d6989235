import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { withGoalLock } from '../../activities/store/goal-lock.js';
import { type ActionBody, addAction } from '../../activities/store/actions.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { redactorFor } from '../../activities/store/redactors.js';
import { UserError } from '../../activities/util/user-error.js';
import { hasEnded, needsPerson, STATE_PHRASES } from '../../workflows/state/status.js';
import { usingDiskReserve } from '../../activities/store/disk-reserve.js';
import { announce } from '../../activities/store/inbox.js';
import type { Amendment } from './amendment.js';
import { goalIn, localStatus } from './status.js';
import { withWorkspaceLock } from './workspace.js';

/** Gets the status, and throws to refuse. */
type Decide = (status: FullStatus) => ActionBody | ActionBody[];

/** Adds the actions that `decide` returns. A goal that has ended refuses them, or with `evenIfEnded` keeps them for later. */
export async function control(folder: GoalFolder, decide: Decide, { evenIfEnded = false } = {}): Promise<FullStatus> {
  const { workspace } = goalIn(folder).settings;
  const act = (): FullStatus => give(folder, decide, evenIfEnded);
  // An action that could wake the goal must wait for a running `verify` or `restore`. Only `resume` wakes a paused
  // goal.
  const mayWake = ({ state }: FullStatus): boolean => needsPerson(state) && state !== 'paused';
  const done = await withGoalLock(folder, () => (mayWake(localStatus(folder)) ? undefined : act()));
  return done ?? withWorkspaceLock(folder.home, workspace, () => withGoalLock(folder, act));
}

export function pauseGoal(folder: GoalFolder): Promise<FullStatus> {
  return withGoalLock(folder, () => give(folder, () => ({ kind: 'pause' })));
}

/** Gives the status if the goal had ended and now runs again. */
export async function reopenIfEnded(
  folder: GoalFolder,
  amendment: Amendment,
  words?: string,
): Promise<FullStatus | undefined> {
  // The lock waits for an ending that is being stored.
  if (await withGoalLock(folder, () => goalIn(folder).endedAt === null)) return undefined;
  const { NothingToResume, resumeGoal } = await import('./resume.js');
  try {
    await resumeGoal(folder, amendment, words);
    return localStatus(folder);
  } catch (error) {
    // Another command has just reopened it.
    if (error instanceof NothingToResume) return undefined;
    throw error;
  }
}

/** Call it with the goal's lock held. The worker is told once all of the actions are there. */
export function storeActions(folder: GoalFolder, actions: readonly ActionBody[]): void {
  const redact = redactorFor(folder);
  for (const action of actions) usingDiskReserve(folder.home, () => addAction(folder, withoutSecrets(action, redact)));
  announce(folder);
}

function give(folder: GoalFolder, decide: Decide, evenIfEnded = false): FullStatus {
  const status = localStatus(folder);
  if (hasEnded(status.state) && !evenIfEnded) throw wrongState(status, 'It has ended');
  // A clear is on its way to the worker.
  const { ending, endedAt } = goalIn(folder);
  if (ending && endedAt === null) throw wrongState({ ...status, state: ending.state }, 'It is ending');
  storeActions(folder, [decide(status)].flat());
  return localStatus(folder);
}

/** Says what the state is, and what would work in it. */
export function wrongState(status: FullStatus, problem: string): UserError {
  return new UserError(`${problem}: goal ${status.id} ${STATE_PHRASES[status.state]}. ${whatWouldWork(status)}`);
}

/** Actions outlive the goal. The model would be sent these words redacted in any case. */
function withoutSecrets(action: ActionBody, redact: (text: string) => string): ActionBody {
  if (action.kind === 'say') return { ...action, text: redact(action.text) };
  if (action.kind === 'deny') return { ...action, reason: redact(action.reason) };
  if (!('changes' in action) || action.changes.condition === undefined) return action;
  return { ...action, changes: { ...action.changes, condition: redact(action.changes.condition) } };
}

function whatWouldWork({ state }: FullStatus): string {
  if (hasEnded(state))
    return '`goal resume` continues it, `goal say "TEXT"` reopens it with more to do, and `goal start` begins another.';
  switch (state) {
    case 'needs_approval':
      return 'Use `goal approve` or `goal deny`.';
    case 'needs_answer':
      return 'Answer with `goal say "TEXT"`.';
    case 'paused':
    case 'blocked':
      return '`goal resume` continues it.';
    default:
      return 'You can `goal say`, `goal amend`, `goal pause` or `goal clear` it.';
  }
}
