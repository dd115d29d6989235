import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { withGoalLock } from '../../activities/home/goal-lock.js';
import type { GrantBody } from '../../activities/home/grants.js';
import type { View } from '../../activities/home/view.js';
import { UserError } from '../../activities/system/user-error.js';
import { hasEnded, needsPerson } from '../../workflows/status.js';
import { deliver } from './deliver.js';
import { goalIn, localView } from './status.js';
import { withWorkspaceLock } from './workspace.js';

/** Gives a goal that has not ended the grant that `decide` makes of its status. `decide` throws to refuse. */
export async function control(folder: GoalFolder, decide: (view: View) => GrantBody): Promise<View> {
  const { workspace } = goalIn(folder).brief;
  const act = (): View => give(folder, decide);
  // Only what may set the goal going has to wait for a `verify` or a `restore`. A pause is lifted by `resume` alone.
  const mayWake = ({ state }: View): boolean => needsPerson(state) && state !== 'paused';
  const done = await withGoalLock(folder, () => (mayWake(localView(folder)) ? undefined : act()));
  return done ?? withWorkspaceLock(folder.home, workspace, () => withGoalLock(folder, act));
}

export function pauseGoal(folder: GoalFolder): Promise<View> {
  return withGoalLock(folder, () => give(folder, () => ({ kind: 'pause' })));
}

function give(folder: GoalFolder, decide: (view: View) => GrantBody): View {
  const view = localView(folder);
  if (hasEnded(view.state)) throw wrongState(view, 'It has ended');
  // A clear is on its way to the worker.
  const { ending } = goalIn(folder);
  if (ending) throw wrongState({ ...view, state: ending.state }, 'It is ending');
  deliver(folder, withoutSecrets(decide(view), folder.redactor()));
  return localView(folder);
}

/** Says what the state is, and what would work in it. */
export function wrongState(view: View, problem: string): UserError {
  return new UserError(`${problem}: goal ${view.id} is ${view.state}. ${whatWouldWork(view)}`);
}

/** Grants outlive the goal. The model would be sent these words redacted in any case. */
function withoutSecrets(grant: GrantBody, redact: (text: string) => string): GrantBody {
  if (grant.kind === 'say') return { ...grant, text: redact(grant.text) };
  if (grant.kind === 'deny') return { ...grant, reason: redact(grant.reason) };
  if (grant.kind !== 'amend' || grant.changes.condition === undefined) return grant;
  return { ...grant, changes: { ...grant.changes, condition: redact(grant.changes.condition) } };
}

function whatWouldWork({ state }: View): string {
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
