import { outOfBudget } from './caps.js';
import { afterDowntime } from './clock.js';
import { judge, unjudged } from './decision.js';
import type { Evaluation } from './evaluation.js';
import type { Approval, BaselineResult, Criterion, Goal, Question, Sleep, Usage } from './goal.js';
import { settle } from './queue.js';
import { strikesAfter } from './stall.js';

/** Why an activity ended. An activity never waits long: it says what it waits for, and is called again later. */
export type Outcome =
  | { kind: 'admitted' }
  | { kind: 'queued'; stranded?: string }
  | { kind: 'prepared'; revision: number; criteria: Criterion[]; baseline: BaselineResult[] }
  | { kind: 'turn_ended'; budgetSpent: boolean; summary?: string }
  | { kind: 'loop_turn_ended'; waited: boolean; budgetSpent: boolean; loopEnded: string | null; summary?: string }
  | { kind: 'evaluated'; evaluation: Evaluation }
  /** It stopped between two steps, with nothing lost. */
  | { kind: 'interrupted' }
  | { kind: 'needs_person'; pending: Approval | Question }
  | { kind: 'sleep'; sleep: Sleep }
  | { kind: 'blocked'; reason: string }
  | { kind: 'out_of_budget'; forAudit?: true };

/** An outcome, with its place among the goal's events. `usage` is absent if the journal could not be read. */
export interface Report extends Pick<Goal, 'actionsRead' | 'moves'> {
  outcome: Outcome;
  at: number;
  downtimeMs?: number;
  usage?: Usage;
}

/** Keeps a self-paced loop from spinning when the model picks no pace. */
const DEFAULT_INTERVAL_MS = 10 * 60_000;

export function afterReport(before: Goal, { outcome, at, downtimeMs, moves, usage = before.usage }: Report): Goal {
  const goal = afterDowntime(before, downtimeMs);
  const idle = { ...goal, busy: false, sleep: null, pending: null, blocked: null, moves, usage };
  return settle({ ...idle, ...changesFrom(idle, outcome, at) }, at);
}

function changesFrom(goal: Goal, outcome: Outcome, at: number): Partial<Goal> {
  switch (outcome.kind) {
    case 'admitted':
      return { queued: false, follows: null, stranded: null };
    case 'queued':
      return { stranded: goal.follows === null ? null : (outcome.stranded ?? null) };
    case 'prepared':
      return {
        prepared: outcome.revision,
        hasNewRemarks: false,
        criteria: outcome.criteria.map(
          (wanted) =>
            goal.criteria.find(({ id, text }) => id === wanted.id && text === wanted.text) ?? unjudged(wanted),
        ),
        checks: goal.checks.filter((check) => outcome.baseline.some(({ command }) => command === check.command)),
        baseline: outcome.baseline,
      };
    case 'turn_ended':
      return { stage: 'evaluate', budgetSpent: outcome.budgetSpent, summary: outcome.summary ?? null };
    case 'loop_turn_ended':
      return {
        stage: 'between_turns',
        turns: goal.turns + 1,
        budgetSpent: outcome.budgetSpent,
        summary: outcome.summary ?? null,
        restUntil: outcome.waited ? null : at + DEFAULT_INTERVAL_MS,
        ending: goal.ending ?? (outcome.loopEnded === null ? null : { state: 'finished', reason: outcome.loopEnded }),
      };
    case 'evaluated':
      return afterEvaluation(goal, outcome.evaluation);
    case 'needs_person':
      return { pending: outcome.pending };
    case 'sleep':
      return { sleep: outcome.sleep };
    case 'blocked':
      return { blocked: outcome.reason };
    case 'out_of_budget':
      return { ending: goal.ending ?? outOfBudget(goal, outcome.forAudit) };
    case 'interrupted':
      return {};
  }
}

function afterEvaluation(goal: Goal, evaluation: Evaluation): Partial<Goal> {
  // A verdict on an older condition, or on another turn, counts for nothing.
  if (evaluation.revision !== goal.revision || evaluation.turn !== goal.turns + 1) return {};
  const ruling = judge(goal.criteria, evaluation);
  return {
    stage: 'between_turns',
    turns: goal.turns + 1,
    strikes: ruling.outcome === 'not_met' ? strikesAfter(goal, evaluation, ruling) : 0,
    criteria: ruling.criteria,
    checks: evaluation.checks,
    reason: ruling.reason,
    audited: evaluation.audited ?? false,
    missing: ruling.missing,
    ending: goal.ending ?? (ruling.outcome === 'not_met' ? null : { state: ruling.outcome, reason: ruling.reason }),
  };
}
