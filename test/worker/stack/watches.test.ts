import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { GoalFolder } from '../../../activities/store/goal-folder.js';
import { IdSet } from '../../../activities/store/id-set.js';
import { writeJson } from '../../../activities/util/files.js';
import { lockHolder, tryLock } from '../../../activities/util/lock.js';
import { processStamp } from '../../../activities/util/process-stamp.js';
import { FreezeWatch } from '../../../worker/stack/freeze.js';
import { IdleWatch, keepWhenIdle, recordUse, stopWhenIdle } from '../../../worker/stack/idle.js';
import { lockPath, logPath, makeFolders, stackPath } from '../../../worker/stack/paths.js';
import { servicePlanPath } from '../../../worker/stack/plan.js';
import { afterTest, newFolder } from './scratch.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];

function newHome(): string {
  const home = newFolder();
  makeFolders(home);
  return home;
}

describe('an idle stack', () => {
  function idleFor(idleMs: number) {
    const home = newHome();
    const watch = new IdleWatch(home);
    let now = Date.now();
    stopWhenIdle(home);
    recordUse(home, now - idleMs);
    /** Lets time pass, in the supervisor's sight. Tells whether the stack stopped meanwhile. */
    const stopsWithin = (ms: number): boolean => {
      for (const end = now + ms; now < end; now += 5000) {
        const unlock = watch.lockIfIdle(now);
        unlock?.();
        if (unlock) return true;
      }
      return false;
    };
    return { home, watch, stopsWithin, jump: (ms: number) => (now += ms) };
  }

  test('stops when its hour is over, holding the control lock', () => {
    const { stopsWithin } = idleFor(58 * MINUTE);
    expect([stopsWithin(MINUTE), stopsWithin(2 * MINUTE)]).toEqual([false, true]);

    const { home, watch } = idleFor(HOUR + MINUTE);
    expect(watch.lockIfIdle()).toBeDefined();
    expect(lockHolder(lockPath(home, 'control'))).toBe(process.pid);
  });

  test.each<[string, (home: string) => unknown]>([
    ['a command has just used it', (home) => recordUse(home)],
    ['a command holds the control lock', (home) => tryLock(lockPath(home, 'control'))],
    ['the service is installed', (home) => writeJson(servicePlanPath(home), {})],
    ['the user asked for it, and a command used it long ago', (home) => [keepWhenIdle(home), recordUse(home, 0)]],
  ])('stays if %s', (_, arrange) => {
    const { home, stopsWithin } = idleFor(5 * HOUR);
    arrange(home);
    expect(stopsWithin(MINUTE)).toBe(false);
  });

  test.each(['inbox', 'active'] as const)('stays until an hour after the end of a goal in the set "%s"', (set) => {
    const { home, stopsWithin } = idleFor(5 * HOUR);
    const folder = new GoalFolder(home, 'abc123');
    folder.create();
    folder.writeCaller({ env: {} });
    new IdSet(home, set).add(folder.id);
    expect(stopsWithin(MINUTE)).toBe(false);
    folder.deactivate();
    expect([stopsWithin(59 * MINUTE), stopsWithin(2 * MINUTE)]).toEqual([false, true]);
  });

  test.each([9 * HOUR, -9 * HOUR])('does not count a jump of the clock by %d ms', (ms) => {
    const { stopsWithin, jump } = idleFor(58 * MINUTE);
    jump(ms);
    expect([stopsWithin(MINUTE), stopsWithin(2 * MINUTE)]).toEqual([false, true]);
  });

  test('waits for the histories of pruned goals, but not for ever', () => {
    const { home, stopsWithin } = idleFor(2 * HOUR - 2 * MINUTE);
    new IdSet(home, 'pruned').add('abc123');
    expect([stopsWithin(MINUTE), stopsWithin(2 * MINUTE)]).toEqual([false, true]);
  });
});

describe('a silent worker', () => {
  function silentWorker() {
    const home = newHome();
    const worker = spawn('sleep', ['600']);
    afterTest(() => worker.kill('SIGKILL'));
    const { pid = 0 } = worker;
    tryLock(lockPath(home, 'worker'), pid);
    writeJson(stackPath(home, 'worker.json'), { pid, stamp: processStamp(pid), build: { version: '1', builtAt: 1 } });
    writeJson(join(home, 'downtime.json'), 0);
    writeFileSync(logPath(home, 'supervisor'), '');
    const watch = new FreezeWatch(home);
    const isKilledWithin = (looks: number): boolean => {
      for (let look = 0; look < looks; look++) watch.killIfFrozen();
      return readFileSync(logPath(home, 'supervisor'), 'utf8').includes(`Killing the worker, pid ${pid}`);
    };
    return { home, worker, isKilledWithin };
  }

  test('is killed 60 looks after its last sign of life, whatever the clock says', async () => {
    const { home, worker, isKilledWithin } = silentWorker();
    expect(isKilledWithin(60)).toBe(false);
    utimesSync(join(home, 'downtime.json'), 1, 1);
    expect([isKilledWithin(60), isKilledWithin(1)]).toEqual([false, true]);
    expect(await once(worker, 'exit')).toEqual([null, 'SIGKILL']);
  });

  test('is left alone while it is starting', () => {
    const { home, isKilledWithin } = silentWorker();
    rmSync(stackPath(home, 'worker.json'));
    expect(isKilledWithin(100)).toBe(false);
  });

  test('is left alone while the disk cannot be written, and has a whole minute after that', () => {
    const { home, isKilledWithin } = silentWorker();
    // Unlike a folder's permissions, this also stops root from writing.
    mkdirSync(join(home, 'write-probe'));
    expect(isKilledWithin(100)).toBe(false);
    rmSync(join(home, 'write-probe'), { recursive: true });
    expect([isKilledWithin(59), isKilledWithin(1)]).toEqual([false, true]);
  });
});
