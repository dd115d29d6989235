import { settleClock } from './clock.js';
import type { GrantKind, News } from './contract.js';
import type { Ending, Goal } from './goal.js';

export const CLEARED: Ending = { state: 'cleared', reason: 'Cleared by the user.' };
export const TERMINATED: Ending = { state: 'cleared', reason: 'Its workflow was terminated or deleted in Temporal.' };
const REPLACED: Ending = { state: 'replaced', reason: 'A new goal was started in this workspace.' };

export function afterGrants(goal: Goal, { brief, grants }: News): Goal {
  const amended = brief.revision !== goal.brief.revision;
  let next: Goal = { ...goal, brief, ...(amended && { strikes: 0, missing: null }) };
  for (const { number, kind, at } of grants.filter((grant) => grant.number > goal.grantsRead)) {
    next = settleClock({ ...next, ...changesFrom(next, kind), grantsRead: number }, at);
  }
  return next;
}

/** Lifting a hold is always safe: the activity checks the grant for itself, and reports the hold again if it stands. */
function changesFrom(goal: Goal, kind: GrantKind): Partial<Goal> {
  switch (kind) {
    case 'pause':
      return { paused: true };
    case 'resume':
      return {
        paused: false,
        blocked: null,
        budgetSpent: false,
        sleep: goal.sleep?.cause === 'wait' ? goal.sleep : null,
        ...(goal.ending && { ending: null, endedAt: null, pending: null, strikes: 0 }),
      };
    case 'amend':
      return { pending: null, sleep: null, budgetSpent: false };
    case 'say':
      return { blocked: null, sleep: null, pending: goal.pending?.kind === 'approval' ? goal.pending : null };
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

export function ended(goal: Goal, ending: Ending, now: number): Goal {
  const still = { busy: false, paused: false, blocked: null, pending: null, sleep: null };
  return settleClock({ ...goal, ...still, ending, endedAt: now }, now);
}
