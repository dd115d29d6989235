import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { afterActions } from '../../workflows/state/after-action.js';
import { afterReport, type Outcome } from '../../workflows/state/after-report.js';
import { afterDowntime, elapsedMs } from '../../workflows/state/clock.js';
import { ended } from '../../workflows/state/ending.js';
import { type Goal, newGoal, type PublicSettings } from '../../workflows/state/goal.js';
import { admission } from '../../workflows/state/queue.js';
import { stateOf } from '../../workflows/state/status.js';
import { SEEDED } from './arbitraries.js';

const caps = { turns: null, timeMs: null, costUsd: null, tokens: null, stall: null };
const goalOf = (id: string, at: number, more: Partial<PublicSettings> = {}) =>
  newGoal(
    id,
    {
      kind: 'goal',
      condition: id,
      checks: [],
      caps,
      everyMs: null,
      workspace: id,
      model: 'm',
      evaluatorModel: 'e',
      ...more,
    },
    at,
  );
const reported = (goal: Goal, outcome: Outcome, at: number) =>
  afterReport(goal, { outcome, at, actionsRead: 0, moves: 0 });
const acted = (goal: Goal, kind: 'pause' | 'resume', at: number, downtimeMs = 0) =>
  afterActions(goal, [{ kind, at, downtimeMs, number: goal.actionsRead + 1 }]);

function answerTo(goal: Goal, all: Goal[]) {
  const others = all.filter((other) => other !== goal && other.endedAt === null);
  return admission(goal, others, (id) => all.find((each) => each.id === id)?.ending?.state ?? 'active');
}

test('whatever happens, one goal of a queue runs at a time, and one runs if any can', () => {
  const events = fc.tuple(
    fc.nat(4),
    fc.constantFrom('ask', 'ask', 'ask', 'block', 'pause', 'resume', 'resume', 'met', 'stall'),
  );
  const property = fc.property(fc.array(events, { minLength: 30, maxLength: 30 }), (story) => {
    const all = [0, 1, 2, 3, 4].map((at) =>
      goalOf(`g${at}`, at, { queue: true, after: at > 2 ? `g${at - 2}` : undefined }),
    );
    const running = () => all.filter((goal) => stateOf(goal) === 'working');
    const ask = (at: number, now: number) => {
      if (all[at].queued && all[at].endedAt === null && all[at].blocked === null)
        all[at] = reported(all[at], answerTo(all[at], all), now);
    };
    for (const [step, [at, event]] of story.entries()) {
      const [goal, now] = [all[at], 10 + step];
      if (event === 'ask') ask(at, now);
      else if (event === 'pause' || event === 'resume') all[at] = acted(goal, event, now);
      else if (stateOf(goal) !== 'working') continue;
      else if (event === 'block') all[at] = reported(goal, { kind: 'blocked', reason: '' }, now);
      else all[at] = ended(goal, { state: event === 'met' ? 'met' : 'stalled', reason: '' }, now);
      expect(running().length).toBeLessThan(2);
    }
    for (const at of all.keys()) ask(at, 100);
    const couldRun = all.filter((goal) => stateOf(goal) === 'queued' && goal.follows === null);
    expect(running().length === 1 || couldRun.length === 0).toBe(true);
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});

test('a goal that has been answered goes ahead of an earlier one that has not begun', () => {
  const waiting = goalOf('early', 0, { queue: true });
  const begun = reported(goalOf('late', 1, { queue: true }), { kind: 'admitted' }, 2);
  const all = [waiting, acted(reported(begun, { kind: 'blocked', reason: '' }, 5), 'resume', 9)];
  expect(all.map((goal) => answerTo(goal, all).kind)).toEqual(['queued', 'admitted']);
});

test('a queue waits for an earlier goal outside it, but not for a later one or a loop', () => {
  const queued = goalOf('queued', 5, { queue: true });
  const outsiders = [goalOf('earlier', 1), goalOf('later', 9), goalOf('loop', 1, { kind: 'loop' })];
  expect(outsiders.map((other) => answerTo(queued, [queued, other]).kind)).toEqual(['queued', 'admitted', 'admitted']);
});

test('two followers in one checkout take turns', () => {
  const first = ended(goalOf('first', 0), { state: 'met', reason: '' }, 1);
  const all = [first, ...['a', 'b'].map((id, at) => goalOf(id, 2 + at, { after: 'first', workspace: 'first' }))];
  expect(all.slice(1).map((goal) => answerTo(goal, all).kind)).toEqual(['admitted', 'queued']);
});

test('downtime is left out once, wherever a pause falls in it', () => {
  // The stack is down from 100 to 500.
  const elapsedWith = (pauseAt: number, resumeAt: number) => {
    const down = (at: number) => Math.min(Math.max(at - 100, 0), 400);
    const goal = acted(acted(goalOf('g', 0), 'pause', pauseAt, down(pauseAt)), 'resume', resumeAt, down(resumeAt));
    return elapsedMs(afterDowntime(afterDowntime(goal, 400), 400), 600);
  };
  expect([elapsedWith(20, 50), elapsedWith(50, 300), elapsedWith(200, 300), elapsedWith(300, 550)]).toEqual([
    170, 150, 200, 150,
  ]);
});
