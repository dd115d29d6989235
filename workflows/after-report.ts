import { outOfBudget } from './caps.js';
import { addTime, settleClock } from './clock.js';
import type { Outcome, Report } from './contract.js';
import type { Evaluation } from './evaluation.js';
import type { Goal } from './goal.js';
import { judge } from './judge.js';
import { strikesAfter } from './stall.js';

/** Keeps a self-paced loop from spinning when the model picks no pace. */
const DEFAULT_BEAT_MS = 10 * 60_000;

export function afterReport(goal: Goal, report: Report, now: number): Goal {
  const timed = addTime(goal, report.overtimeMs ?? 0);
  const idle = { ...timed, busy: false, sleep: null, moves: goal.moves + 1, usage: report.usage ?? goal.usage };
  // The grant that the activity missed may be the very answer that it would have us wait for.
  const missedGrant = report.grantsRead < goal.grantsRead;
  return settleClock({ ...idle, ...changesFrom(idle, report.outcome, missedGrant, now) }, now);
}

function changesFrom(goal: Goal, outcome: Outcome, missedGrant: boolean, now: number): Partial<Goal> {
  switch (outcome.kind) {
    case 'prepared':
      return {
        prepared: outcome.revision,
        criteria: outcome.criteria.map((criterion) => ({ ...criterion, met: null, evidence: [] })),
        checks: outcome.baseline,
      };
    case 'turn_ended':
      return { stage: 'evaluate', budgetSpent: outcome.budgetSpent && !missedGrant };
    case 'beat_ended':
      return {
        stage: 'between_turns',
        turns: goal.turns + 1,
        budgetSpent: outcome.budgetSpent && !missedGrant,
        restUntil: outcome.waited ? null : now + DEFAULT_BEAT_MS,
        ending: goal.ending ?? (outcome.loopEnded === null ? null : { state: 'finished', reason: outcome.loopEnded }),
      };
    case 'evaluated':
      return afterEvaluation(goal, outcome.evaluation, missedGrant);
    case 'needs_person':
      return missedGrant ? {} : { pending: outcome.pending };
    case 'sleep':
      return missedGrant ? {} : { sleep: outcome.sleep };
    case 'blocked':
      return missedGrant ? {} : { blocked: outcome.reason };
    case 'out_of_budget':
      return missedGrant ? {} : { ending: goal.ending ?? outOfBudget(goal) };
    case 'interrupted':
      return {};
  }
}

function afterEvaluation(goal: Goal, evaluation: Evaluation, missedGrant: boolean): Partial<Goal> {
  // A verdict on a condition that has since been amended is void: the round is judged again.
  if (evaluation.revision !== goal.brief.revision || evaluation.turn !== goal.turns + 1) return {};
  const ruling = judge(goal.criteria, evaluation);
  if (missedGrant && ruling.outcome !== 'not_met') return {};
  return {
    stage: 'between_turns',
    turns: goal.turns + 1,
    strikes: ruling.outcome === 'not_met' ? strikesAfter(goal, evaluation, ruling) : 0,
    criteria: ruling.criteria,
    checks: evaluation.checks,
    reason: ruling.reason,
    missing: ruling.missing,
    ending: goal.ending ?? (ruling.outcome === 'not_met' ? null : { state: ruling.outcome, reason: ruling.reason }),
  };
}
