import { tokensUsed } from './caps.js';
import { settleClock } from './clock.js';
import type { News } from './contract.js';
import type { Ending, Goal } from './goal.js';

export const CLEARED: Ending = { state: 'cleared', reason: 'Cleared by the user.' };
export const TERMINATED: Ending = { state: 'cleared', reason: 'Its workflow was terminated or deleted in Temporal.' };
const REPLACED: Ending = { state: 'replaced', reason: 'A new goal was started in this workspace.' };

/** Ordered from outside, where any other ending is the workflow's own decision. */
export const isStop = ({ state }: Ending): boolean => state === 'cleared' || state === 'replaced';

export function afterGrants(goal: Goal, { brief, grants }: News): Goal {
  // An amendment that raced with the ending must not make it look as if the new condition had been met.
  if (goal.endedAt !== null && !grants.some(({ kind }) => kind === 'resume')) return goal;
  const amended = brief.revision !== goal.brief.revision;
  let next: Goal = { ...goal, brief, ...(amended && { strikes: 0, missing: null }) };
  for (const grant of grants.filter(({ number }) => number > goal.grantsRead)) {
    next = settleClock({ ...next, ...changesFrom(next, grant), grantsRead: grant.number }, grant.at);
  }
  return next;
}

/** Lifting a hold is always safe: the activity checks the grant for itself, and reports the hold again if it stands. */
function changesFrom(goal: Goal, { kind, allows }: News['grants'][number]): Partial<Goal> {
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
      return {
        budgetSpent: isOverBudget(goal),
        ...(allows && goal.pending?.kind === 'approval' && { pending: null }),
        ...(goal.prepared !== goal.brief.revision && { pending: null, sleep: null }),
      };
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

/** A cap that is lowered below the spend ends even a goal that is waiting, and so makes no request that could find it. */
function isOverBudget({ brief: { caps }, usage }: Goal): boolean {
  return usage.costUsd >= (caps.costUsd ?? Infinity) || tokensUsed(usage) >= (caps.tokens ?? Infinity);
}

/** A final verdict that came before the user's last action is void, so the same turn is judged again. */
export function withoutVerdict(goal: Goal): Goal {
  return { ...goal, stage: 'evaluate', turns: goal.turns - 1 };
}

export function ended(goal: Goal, ending: Ending, now: number): Goal {
  const still = { busy: false, paused: false, blocked: null, pending: null, sleep: null };
  return settleClock({ ...goal, ...still, ending, endedAt: now }, now);
}
