import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasRoom } from '../../activities/store/disk-reserve.js';
import { lastSignOfLife } from '../../activities/store/downtime.js';
import { note } from './log-file.js';
import { pidOf } from './paths.js';
import { track } from './processes.js';
import { readyWorkerBuild } from './worker-claim.js';

/** Looks are counted, and not time, so that a sleep of the machine is not taken for a freeze. */
const MAX_SILENT_LOOKS = 60;

/** Kills a worker whose event loop has stopped, so that it is replaced. The supervisor calls it about once a second. */
export class FreezeWatch {
  #lastSign: number | undefined;
  #silentLooks = 0;

  constructor(private readonly home: string) {}

  killIfFrozen(): void {
    const { home } = this;
    const sign = lastSignOfLife(home);
    const isSilent = sign === this.#lastSign && readyWorkerBuild(home) !== undefined && canWriteIn(home);
    this.#lastSign = sign;
    this.#silentLooks = isSilent ? this.#silentLooks + 1 : 0;
    if (this.#silentLooks < MAX_SILENT_LOOKS) return;

    this.#silentLooks = 0;
    const pid = pidOf(home, 'worker');
    if (!pid) return;
    note(home, `Killing the worker, pid ${pid}, which has shown no sign of life for a minute`);
    track('worker', pid).signal('SIGKILL');
  }
}

/** On a disk that is full or cannot be written, a healthy worker is silent too. */
function canWriteIn(home: string): boolean {
  const probe = join(home, 'write-probe');
  try {
    writeFileSync(probe, 'probe');
    rmSync(probe);
    return hasRoom(home);
  } catch {
    return false;
  }
}
