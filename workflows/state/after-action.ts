import { afterDowntime } from './clock.js';
import { hasPassed, unjudged } from './decision.js';
import { CLEARED, isByUser, REPLACED } from './ending.js';
import type { Caps, Goal, PublicSettings } from './goal.js';
import { settle } from './queue.js';

export type ActionKind =
  'start' | 'resume' | 'pause' | 'amend' | 'say' | 'approve' | 'deny' | 'restore' | 'clear' | 'replace';

export type ChangesTo<Settings> = Partial<Omit<Settings, 'caps'>> & { caps?: Partial<Caps> };

/** An action of the user's, as far as the workflow may know it. */
export interface PublicAction {
  number: number;
  kind: ActionKind;
  at: number;
  downtimeMs?: number;
  changes?: ChangesTo<PublicSettings>;
  /** It changes the allow list. */
  allows?: boolean;
  /** The set-up must run again. */
  needsSetup?: true;
  /** It protects more files. */
  protects?: true;
  /** It changes what commands can reach. */
  changesAccess?: true;
}

export function afterActions(goal: Goal, actions: readonly PublicAction[]): Goal {
  // Format 1 could store an amendment just after the ending. The new condition must not look as if it had been met.
  const staysEnded = goal.endedAt !== null && !actions.some(({ kind }) => kind === 'resume');
  if (staysEnded && actions.some(redefinesDone)) return goal;
  return actions.reduce(afterAction, goal);
}

/** The one place that says what the user's actions mean. */
export function afterAction(goal: Goal, action: PublicAction): Goal {
  const { number, changes = {}, at } = action;
  const amended = {
    ...withoutStaleEnding(afterDowntime(goal, action.downtimeMs), action),
    settings: withChanges(goal.settings, changes),
    ...(redefinesDone(action) && { revision: number, strikes: 0, missing: null }),
    ...(changes.condition !== undefined && { criteria: goal.criteria.map(unjudged) }),
    ...(action.needsSetup && { prepared: null }),
    ...(action.changesAccess && withoutFailedBaseline(goal)),
    actionsRead: number,
  };
  return settle({ ...amended, ...changesFrom(amended, action) }, at);
}

export function withChanges<Settings extends PublicSettings>(
  settings: Settings,
  changes: ChangesTo<Settings>,
): Settings {
  return { ...settings, ...changes, caps: { ...settings.caps, ...changes.caps } };
}

/** Access counts too, since the same checks can give other results with it. */
export function redefinesDone({ changes, protects, changesAccess }: Partial<PublicAction>): boolean {
  return changes?.condition !== undefined || changes?.checks !== undefined || !!protects || !!changesAccess;
}

/** These checks may have failed only for lack of access. They get a new baseline. */
function withoutFailedBaseline({ baseline = [], checks }: Goal): Partial<Goal> {
  const failed = baseline.filter((check) => !hasPassed(check)).map(({ command }) => command);
  return {
    baseline: baseline.filter(hasPassed),
    checks: checks.filter((check) => hasPassed(check) || !failed.includes(check.command)),
  };
}

/** Lifting a hold is always safe: if its cause is still there, the activity reports it again. */
function changesFrom(goal: Goal, action: PublicAction): Partial<Goal> {
  const approvalLifted = action.allows && goal.pending?.kind === 'approval' && { pending: null };
  const holdsLifted = { pending: null, sleep: null };
  switch (action.kind) {
    case 'pause':
      return { paused: true };
    case 'resume':
      return {
        paused: false,
        blocked: null,
        budgetSpent: false,
        sleep: goal.sleep?.cause === 'wait' ? goal.sleep : null,
        ...(goal.stranded !== null && !goal.paused && { stranded: null, follows: null }),
        ...(goal.ending && { ending: null, endedAt: null, pending: null, strikes: 0 }),
        ...(goal.ending?.state === 'met' && { reason: null, audited: false }),
        ...approvalLifted,
        ...(redefinesDone(action) && holdsLifted),
      };
    case 'amend':
      return {
        budgetSpent: false,
        ...approvalLifted,
        ...(goal.prepared !== goal.revision && holdsLifted),
      };
    case 'say':
      return {
        hasNewRemarks: goal.settings.kind === 'goal',
        blocked: null,
        sleep: null,
        pending: goal.pending?.kind === 'approval' ? goal.pending : null,
        // Words that reopen a goal are for the working model, so a turn that had no verdict yet goes on.
        ...(goal.ending && goal.stage === 'evaluate' && { stage: 'work' }),
      };
    case 'approve':
    case 'deny':
      return { pending: null };
    case 'clear':
      return { ending: goal.ending ?? CLEARED };
    case 'replace':
      return { ending: goal.ending ?? REPLACED };
    case 'start':
    case 'restore':
      return {};
  }
}

/** An ending that is decided but not yet recorded did not take this action into account, so it is decided again. */
function withoutStaleEnding(goal: Goal, { kind }: PublicAction): Goal {
  const { ending, endedAt, turns } = goal;
  if (!ending || endedAt !== null || isByUser(ending) || kind === 'clear' || kind === 'replace') return goal;
  const isVerdict = ending.state === 'met' || ending.state === 'impossible';
  return { ...goal, ending: null, ...(isVerdict && { stage: 'evaluate', turns: turns - 1 }) };
}
