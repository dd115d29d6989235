import { expect, test } from '@jest/globals';
import { afterActions } from '../../workflows/state/after-action.js';
import { ended } from '../../workflows/state/ending.js';
import { elapsedMs, settleClock } from '../../workflows/state/clock.js';
import { type PublicSettings, newGoal } from '../../workflows/state/goal.js';

const settings: PublicSettings = {
  kind: 'goal',
  condition: 'it is red',
  checks: [],
  caps: { turns: 25, timeMs: null, costUsd: 50, tokens: null, stall: 4 },
  everyMs: null,
  workspace: '/project',
  model: 'worker',
  evaluatorModel: 'evaluator',
};
const goal = { ...newGoal('abcdef', settings, 0), prepared: 1 };

test('an amendment that races with the ending is not shown as met, and holds after a resume', () => {
  const met = ended(goal, { state: 'met', reason: 'It is red.' }, 10);
  const amend = { number: 2, kind: 'amend', at: 9, changes: { condition: 'it is blue' } } as const;
  expect(afterActions(met, [amend])).toEqual(met);
  expect(afterActions(met, [amend, { number: 3, kind: 'resume', at: 20 }])).toMatchObject({
    settings: { ...settings, condition: 'it is blue' },
    revision: 2,
    ending: null,
  });
});

test('an action that is older than the hold that it lifts counts no time twice', () => {
  const held = settleClock({ ...goal, blocked: 'No credit.' }, 100);
  expect(elapsedMs(afterActions(held, [{ number: 2, kind: 'say', at: 40 }]), 150)).toBe(150);
});
