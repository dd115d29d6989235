import fc from 'fast-check';
import { type ActionKind, afterActions } from '../../workflows/state/after-action.js';
import { afterReport, type Outcome } from '../../workflows/state/after-report.js';
import { timeCapAt } from '../../workflows/state/clock.js';
import { ended } from '../../workflows/state/ending.js';
import type { Evaluation } from '../../workflows/state/evaluation.js';
import { type PublicSettings, type Caps, type Goal, newGoal } from '../../workflows/state/goal.js';
import { type ActivityName, beginActivity, nextMove } from '../../workflows/state/next-move.js';
import { CRITERIA, evaluations, PASSED } from './arbitraries.js';

/** What the world does during one move. */
export interface Event {
  takesMs: number;
  mishap: 'none' | 'interrupted' | 'sleep' | 'blocked' | 'question' | 'budget';
  action: ActionKind | null;
  evaluation: Evaluation;
}

export interface Step {
  before: Goal;
  after: Goal;
  from: number;
  to: number;
  activity?: ActivityName;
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
  action: weighted<Event['action']>([null, 40], ['pause', 2], ['resume', 3], ['say', 2], ['amend', 2], ['clear', 1]),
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
  let [goal, now] = [newGoal('id', settingsWith(limits), 0), 0];
  return world.map((event) => {
    const step = advance(goal, now, event);
    [goal, now] = [step.after, step.to];
    return step;
  });
}

function advance(before: Goal, from: number, event: Event): Step {
  const move = nextMove(before, from);
  const step = { before, from, to: from + event.takesMs };
  if (before.endedAt !== null) return { ...step, after: afterUser(before, event.action, step.to) };
  if (move.kind === 'end') return { ...step, to: from, after: ended(before, move.ending, from) };
  if (move.kind === 'idle' && move.until === null) {
    return { ...step, after: afterUser(afterUser(before, 'say', step.to), 'resume', step.to) };
  }
  if (move.kind === 'idle') {
    const to = Math.min(move.until ?? from, timeCapAt(before) ?? Infinity);
    return { ...step, to, after: afterUser(before, event.action, to) };
  }
  const { activity } = move;
  const outcome = outcomeOf(activity, before, event, step.to);
  const busy = afterUser(beginActivity(before, activity, from), event.action, from);
  return {
    ...step,
    activity,
    outcome,
    after: afterReport(busy, { outcome, actionsRead: busy.actionsRead, moves: busy.moves + 1, at: step.to }),
  };
}

function outcomeOf(activity: ActivityName, goal: Goal, { mishap, evaluation }: Event, now: number): Outcome {
  const { revision } = goal;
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

function afterUser(goal: Goal, kind: ActionKind | null, at: number): Goal {
  if (kind === null || (goal.endedAt !== null && kind !== 'resume')) return goal;
  const number = goal.actionsRead + 1;
  return afterActions(goal, [
    { number, kind, at, changes: kind === 'amend' ? { condition: `Version ${number}` } : {} },
  ]);
}

function settingsWith(limits: Caps): PublicSettings {
  const words = { condition: 'It works.', workspace: '/w', model: 'm', evaluatorModel: 'e' };
  return { ...words, kind: 'goal', checks: [PASSED.command], caps: limits, everyMs: null };
}
