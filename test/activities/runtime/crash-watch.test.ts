import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import { CrashWatch } from '../../../activities/runtime/crash-watch.js';
import { readCrashes, writeCrashes } from '../../../activities/store/crashes.js';
import { GoalFolder } from '../../../activities/store/goal-folder.js';

const home = mkdtempSync(join(tmpdir(), 'goal-test-'));
afterAll(() => rmSync(home, { recursive: true }));
const never = new AbortController().signal;

/** A goal as the next worker finds it, after this many crashes. The last worker ran it for `lastedMs`. */
function after(crashes: number, lastedMs = 60_000) {
  const folder = new GoalFolder(home, crypto.randomUUID().replaceAll('-', ''));
  folder.create();
  if (crashes > 0) writeCrashes(folder, { count: crashes - 1, lastedMs: 0, runningSince: Date.now() - lastedMs });
  return { folder, watch: new CrashWatch(folder) };
}

test('suspects run one at a time, and no crash counts against one that waits', async () => {
  const [first, second, stopped, other] = [after(2), after(3), after(2), after(1)];
  const stop = new AbortController();
  await first.watch.admit(never);
  const [waiting, givenUp] = [second.watch.admit(never), stopped.watch.admit(stop.signal)];
  await other.watch.admit(never);
  expect(await Promise.race([waiting, setTimeout(20, 'waits')])).toBe('waits');
  expect(readCrashes(second.folder)).toEqual({ count: 3, lastedMs: expect.any(Number) });

  stop.abort();
  stopped.watch.clear();
  await expect(givenUp).rejects.toThrow('aborted');
  first.watch.clear();
  await waiting;
  expect([readCrashes(first.folder), readCrashes(second.folder)?.runningSince]).toEqual([
    undefined,
    expect.any(Number),
  ]);
  second.watch.clear();
});

test('a suspect that outlasts the last crash lets the next one run', async () => {
  const [first, second] = [after(2, 10), after(2)];
  await first.watch.admit(never);
  await Promise.all([second.watch.admit(never), setTimeout(50)]);
  expect(readCrashes(first.folder)).toBeUndefined();
  second.watch.clear();
});
