import { expect, test } from '@jest/globals';
import { afterGrants, ended } from '../../workflows/after-grants.js';
import { elapsedMs, settleClock } from '../../workflows/clock.js';
import { type Brief, newGoal } from '../../workflows/goal.js';

const brief: Brief = {
  kind: 'goal',
  condition: 'it is red',
  checks: [],
  caps: { turns: 25, timeMs: null, costUsd: 50, tokens: null, stall: 4 },
  everyMs: null,
  workspace: '/project',
  model: 'worker',
  evaluatorModel: 'evaluator',
  revision: 1,
};
const goal = { ...newGoal('abcdef', brief, 0), prepared: 1 };

test('an amendment that races with the ending is not shown as met, and holds after a resume', () => {
  const met = ended(goal, { state: 'met', reason: 'It is red.' }, 10);
  const amended = { ...brief, condition: 'it is blue', revision: 2 };
  const amend = { number: 2, kind: 'amend', at: 9 } as const;
  expect(afterGrants(met, { brief: amended, grants: [amend] })).toEqual(met);
  expect(afterGrants(met, { brief: amended, grants: [amend, { number: 3, kind: 'resume', at: 20 }] })).toMatchObject({
    brief: amended,
    ending: null,
  });
});

test('a grant that is older than the hold that it lifts counts no time twice', () => {
  const held = settleClock({ ...goal, blocked: 'No credit.' }, 100);
  expect(elapsedMs(afterGrants(held, { brief, grants: [{ number: 2, kind: 'say', at: 40 }] }), 150)).toBe(150);
});
