import { expect, test } from '@jest/globals';
import type { Entry } from '../../../activities/journal/entries.js';
import type { Journal } from '../../../activities/journal/journal.js';
import { JournalState } from '../../../activities/journal/state.js';
import { afterFault } from '../../../activities/model/after-fault.js';
import { TRIES } from '../../../activities/util/network/unreachable.js';
import { NO_ROLE_USAGE } from '../../../workflows/state/goal.js';

const FAULT = { kind: 'unreachable', why: 'it refused', fix: 'Start it', tries: TRIES.down } as const;

/** How long the work waits before it is blocked. Infinity if it still waits after 50 failures. */
function patienceMs(...earlier: object[]): number {
  const state = new JournalState();
  const take = (entry: object) => state.take({ at: 0, charge: NO_ROLE_USAGE, ...entry } as Entry);
  earlier.forEach(take);
  let waited = 0;
  for (let tries = 0; tries < 50; tries++) {
    take({ type: 'failure', role: 'work', why: `refused by address ${tries}` });
    const outcome = afterFault({ state } as Journal, 'work', { model: 'm', max_tokens: 1, messages: [] }, FAULT);
    if (outcome?.kind !== 'sleep') return waited;
    waited += outcome.sleep.wakeAt - Date.now();
  }
  return Infinity;
}

test('a connection that has never worked is given a minute or two', () => {
  expect(patienceMs()).toBeGreaterThan(60_000);
  expect(patienceMs()).toBeLessThan(120_000);
});

test.each([
  { type: 'reply', role: 'evaluator', stop: 'stop', content: [] },
  { type: 'failure', role: 'evaluator', why: 'overloaded', answered: true },
])('after a $type from the server in any role, it is waited out', (entry) => {
  expect(patienceMs(entry)).toBe(Infinity);
});
