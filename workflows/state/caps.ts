import { count, dollars, duration } from '../words.js';
import { elapsedMs } from './clock.js';
import type { Caps, Ending, Goal, Usage } from './goal.js';

/** Every cap that the goal has reached. The budget also limits each request: see `activities/model/budget.ts`. */
export function capsReached(goal: Goal, now: number): (keyof Caps)[] {
  const { settings, usage, strikes, turns } = goal;
  const used = {
    timeMs: elapsedMs(goal, now),
    stall: strikes,
    turns,
    costUsd: usage.costUsd,
    tokens: tokensUsed(usage),
  };
  return (Object.keys(used) as (keyof Caps)[]).filter((cap) => used[cap] >= (settings.caps[cap] ?? Infinity));
}

export const isOutOfTime = (goal: Goal, now: number): boolean => capsReached(goal, now).includes('timeMs');

/** How the goal must end now, if it must. */
export function endingDue(goal: Goal, now: number): Ending | null {
  if (goal.ending) return goal.ending;
  const { caps } = goal.settings;
  const [cap] = capsReached(goal, now);
  if (cap === 'timeMs') return { state: 'time_cap', reason: `Reached the time cap of ${duration(caps.timeMs ?? 0)}.` };
  if (cap === 'stall') {
    return { state: 'stalled', reason: `No progress in ${count(goal.strikes, 'turn')}. Missing: ${goal.missing}` };
  }
  if (cap === 'turns') return { state: 'turn_cap', reason: `Reached the cap of ${count(caps.turns ?? 0, 'turn')}.` };
  // A turn that was paid for still gets its evaluation.
  return (cap || goal.budgetSpent) && goal.stage !== 'evaluate' ? outOfBudget(goal) : null;
}

export function outOfBudget({ settings: { caps }, usage }: Goal, forAudit = false): Ending {
  const cost = caps.costUsd === null ? [] : [`${dollars(usage.costUsd)} of ${dollars(caps.costUsd)} spent`];
  const tokens = caps.tokens === null ? [] : [`${tokensUsed(usage)} of ${caps.tokens} tokens used`];
  const lead = forAudit ? 'The work looks done, but was not audited. ' : '';
  return {
    state: 'cost_cap',
    reason: `${lead}Another request could go over the cap: ${[...cost, ...tokens].join(', ')}.`,
  };
}

export function tokensUsed({ work, evaluator, audit }: Usage): number {
  return [work, evaluator, audit].reduce(
    (sum, used) => sum + used.inputTokens + used.cacheWriteTokens + used.cacheReadTokens + used.outputTokens,
    0,
  );
}
