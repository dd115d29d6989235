import { elapsedMs } from './clock.js';
import type { Ending, Goal, Usage } from './goal.js';
import { count, dollars, duration } from './words.js';

/** The cap that ends the goal now, if any. */
export function capReached(goal: Goal, now: number): Ending | null {
  const { caps } = goal.brief;
  if (isOutOfTime(goal, now)) {
    return { state: 'time_cap', reason: `Reached the time cap of ${duration(caps.timeMs ?? 0)}.` };
  }
  if (caps.stall !== null && goal.strikes >= caps.stall) {
    return { state: 'stalled', reason: `No progress in ${count(goal.strikes, 'round')}. Missing: ${goal.missing}` };
  }
  if (caps.turns !== null && goal.turns >= caps.turns) {
    return { state: 'turn_cap', reason: `Reached the cap of ${count(caps.turns, 'turn')}.` };
  }
  return goal.budgetSpent && goal.stage !== 'evaluate' ? outOfBudget(goal) : null;
}

export function outOfBudget(goal: Goal): Ending {
  return { state: 'cost_cap', reason: `Another request could pass the cap: ${describeSpend(goal)}.` };
}

export function isOutOfTime(goal: Goal, now: number): boolean {
  const { timeMs } = goal.brief.caps;
  return timeMs !== null && elapsedMs(goal, now) >= timeMs;
}

export function tokensUsed({ work, evaluator }: Usage): number {
  return [work, evaluator].reduce(
    (sum, tally) => sum + tally.inputTokens + tally.cacheWriteTokens + tally.cacheReadTokens + tally.outputTokens,
    0,
  );
}

function describeSpend({ brief: { caps }, usage }: Goal): string {
  const cost = caps.costUsd === null ? [] : [`${dollars(usage.costUsd)} of ${dollars(caps.costUsd)} spent`];
  const tokens = caps.tokens === null ? [] : [`${tokensUsed(usage)} of ${caps.tokens} tokens used`];
  return [...cost, ...tokens].join(', ');
}
