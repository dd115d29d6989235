import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { withGoalLock } from '../../activities/store/goal-lock.js';
import type { ActionBody } from '../../activities/store/actions.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { redactorFor } from '../../activities/store/redactors.js';
import { UserError } from '../../activities/util/user-error.js';
import { hasEnded, needsPerson } from '../../workflows/state/status.js';
import { deliver } from '../../activities/store/inbox.js';
import { goalIn, localStatus } from './status.js';
import { withWorkspaceLock } from './workspace.js';

/** Adds the action that `decide` returns to a goal that has not ended. `decide` gets the status, and throws to refuse. */
export async function control(folder: GoalFolder, decide: (status: FullStatus) => ActionBody): Promise<FullStatus> {
  const { workspace } = goalIn(folder).settings;
  const act = (): FullStatus => give(folder, decide);
  // An action that could wake the goal must wait for a running `verify` or `restore`. Only `resume` wakes a paused
  // goal.
  const mayWake = ({ state }: FullStatus): boolean => needsPerson(state) && state !== 'paused';
  const done = await withGoalLock(folder, () => (mayWake(localStatus(folder)) ? undefined : act()));
  return done ?? withWorkspaceLock(folder.home, workspace, () => withGoalLock(folder, act));
}

export function pauseGoal(folder: GoalFolder): Promise<FullStatus> {
  return withGoalLock(folder, () => give(folder, () => ({ kind: 'pause' })));
}

function give(folder: GoalFolder, decide: (status: FullStatus) => ActionBody): FullStatus {
  const status = localStatus(folder);
  if (hasEnded(status.state)) throw wrongState(status, 'It has ended');
  // A clear is on its way to the worker.
  const { ending } = goalIn(folder);
  if (ending) throw wrongState({ ...status, state: ending.state }, 'It is ending');
  deliver(folder, withoutSecrets(decide(status), redactorFor(folder)));
  return localStatus(folder);
}

/** Says what the state is, and what would work in it. */
export function wrongState(status: FullStatus, problem: string): UserError {
  return new UserError(`${problem}: goal ${status.id} is ${status.state}. ${whatWouldWork(status)}`);
}

/** Actions outlive the goal. The model would be sent these words redacted in any case. */
function withoutSecrets(action: ActionBody, redact: (text: string) => string): ActionBody {
  if (action.kind === 'say') return { ...action, text: redact(action.text) };
  if (action.kind === 'deny') return { ...action, reason: redact(action.reason) };
  if (action.kind !== 'amend' || action.changes.condition === undefined) return action;
  return { ...action, changes: { ...action.changes, condition: redact(action.changes.condition) } };
}

function whatWouldWork({ state }: FullStatus): string {
  if (hasEnded(state)) return '`goal resume` continues it, and `goal start` begins another.';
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
