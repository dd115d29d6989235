import fc from 'fast-check';
import { afterGrants, ended } from '../../workflows/after-grants.js';
import { afterReport } from '../../workflows/after-report.js';
import { timeCapAt } from '../../workflows/clock.js';
import type { Activities, GrantKind, Outcome } from '../../workflows/contract.js';
import type { Evaluation } from '../../workflows/evaluation.js';
import { type Brief, type Caps, type Goal, newGoal } from '../../workflows/goal.js';
import { beginActivity, nextMove } from '../../workflows/next-move.js';
import { CRITERIA, evaluations, PASSED } from './arbitraries.js';

/** What the world does during one move. */
export interface Event {
  takesMs: number;
  mishap: 'none' | 'interrupted' | 'sleep' | 'blocked' | 'question' | 'budget';
  grant: GrantKind | null;
  evaluation: Evaluation;
}

export interface Step {
  before: Goal;
  after: Goal;
  from: number;
  to: number;
  activity?: keyof Activities;
  outcome?: Outcome;
}

const weighted = <T>(...choices: [T, number][]) =>
  fc.oneof(...choices.map(([value, weight]) => ({ arbitrary: fc.constant(value), weight })));

export const events: fc.Arbitrary<Event> = fc.record({
  takesMs: fc.integer({ min: 1, max: 1000 }),
  mishap: weighted<Event['mishap']>(
    ['none', 40],
    ['interrupted', 3],
    ['sleep', 3],
    ['blocked', 2],
    ['question', 2],
    ['budget', 1],
  ),
  grant: weighted<Event['grant']>([null, 40], ['pause', 2], ['resume', 3], ['say', 2], ['amend', 2], ['clear', 1]),
  evaluation: evaluations,
});

export const caps: fc.Arbitrary<Caps> = fc.record({
  turns: fc.option(fc.integer({ min: 1, max: 4 })),
  timeMs: fc.option(fc.integer({ min: 1000, max: 20_000 })),
  stall: fc.option(fc.integer({ min: 1, max: 4 })),
  costUsd: fc.constant(50),
  tokens: fc.constant(null),
});

/** Drives the pure functions as the workflow's loop does. A goal that needs a person is answered. */
export function simulate(limits: Caps, world: readonly Event[]): Step[] {
  let [goal, now] = [newGoal('id', briefWith(limits), 0), 0];
  return world.map((event) => {
    const step = advance(goal, now, event);
    [goal, now] = [step.after, step.to];
    return step;
  });
}

function advance(before: Goal, from: number, event: Event): Step {
  const move = nextMove(before, from);
  const step = { before, from, to: from + event.takesMs };
  if (before.endedAt !== null) return { ...step, after: granted(before, event.grant, step.to) };
  if (move.kind === 'end') return { ...step, to: from, after: ended(before, move.ending, from) };
  if (move.kind === 'idle' && move.until === null) {
    return { ...step, after: granted(granted(before, 'say', step.to), 'resume', step.to) };
  }
  if (move.kind === 'idle') {
    const to = Math.min(move.until ?? from, timeCapAt(before) ?? Infinity);
    return { ...step, to, after: granted(before, event.grant, to) };
  }
  const { activity } = move;
  const outcome = outcomeOf(activity, before, event, step.to);
  const busy = granted(beginActivity(before, activity, from), event.grant, from);
  return { ...step, activity, outcome, after: afterReport(busy, { outcome, grantsRead: before.grantsRead }, step.to) };
}

function outcomeOf(activity: keyof Activities, goal: Goal, { mishap, evaluation }: Event, now: number): Outcome {
  const { revision } = goal.brief;
  if (mishap === 'interrupted' || activity === 'poll') return { kind: 'interrupted' };
  if (mishap === 'blocked') return { kind: 'blocked', reason: 'No credit.' };
  if (mishap === 'question') return { kind: 'needs_person', pending: { kind: 'question', id: 'q', question: '?' } };
  if (mishap === 'sleep') {
    return {
      kind: 'sleep',
      sleep: { cause: activity === 'work' ? 'wait' : 'provider', reason: '', wakeAt: now + 3000 },
    };
  }
  if (activity === 'work') return { kind: 'turn_ended', budgetSpent: mishap === 'budget' };
  if (mishap === 'budget') return { kind: 'out_of_budget' };
  if (activity === 'prepare') return { kind: 'prepared', revision, criteria: CRITERIA, baseline: [PASSED] };
  return { kind: 'evaluated', evaluation: { ...evaluation, turn: goal.turns + 1, revision } };
}

function granted(goal: Goal, kind: GrantKind | null, at: number): Goal {
  if (kind === null || (goal.endedAt !== null && kind !== 'resume')) return goal;
  const number = goal.grantsRead + 1;
  const brief = kind === 'amend' ? { ...goal.brief, revision: number } : goal.brief;
  return afterGrants(goal, { brief, grants: [{ number, kind, at }] });
}

function briefWith(limits: Caps): Brief {
  const words = { condition: 'It works.', workspace: '/w', model: 'm', evaluatorModel: 'e' };
  return { ...words, kind: 'goal', checks: [PASSED.command], caps: limits, everyMs: null, revision: 1 };
}
