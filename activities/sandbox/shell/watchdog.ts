import { setTimeout as sleep } from 'node:timers/promises';
import type { Launcher } from './launcher.js';
import { type Breach, limitsOf } from './limits.js';
import { privateTmp, TmpGauge, usedBytes } from './private-tmp.js';
import { exactBytes, type Process, type ProcessTable, readProcessTable } from './process-table.js';
import type { ProcessTree } from './process-tree.js';
import type { Command, SandboxPolicy } from './types.js';

const POLL_MS = 500;
/** A launcher is watched until this many polls in a row find nothing. One can miss a process that has just forked. */
const IDLE_POLLS = 3;

export interface WatchedLauncher extends Launcher {
  /** The limit for which it was ended, if it was. The caller passes that on to the model. */
  claimBreach(): Breach | undefined;
}

interface Watched extends Pick<Command, 'by' | 'outside'> {
  launcher: Launcher;
  tree: ProcessTree;
  hasCommand: boolean;
  idlePolls: number;
  /** As of the last poll. */
  processes: Process[];
  breach?: Breach;
}

let nextTable: Promise<ProcessTable | undefined> | undefined;

/** All goals wait for the same poll, so the processes are listed once however many goals there are. */
function nextPoll(): Promise<ProcessTable | undefined> {
  return (nextTable ??= sleep(POLL_MS, undefined, { ref: false })
    .then(readProcessTable)
    .catch(() => undefined)
    .finally(() => (nextTable = undefined)));
}

/**
 * Ends the launchers of one shell when their memory or their /tmp passes its limit. It polls, and only while something
 * runs. A ulimit would not do: it bounds one process, and breaks runtimes that reserve far more than they use.
 */
export class Watchdog {
  private readonly limits: ReturnType<typeof limitsOf>;
  private readonly closed = new AbortController();
  private readonly tmp: TmpGauge | undefined;
  private readonly active = new Set<Watched>();
  /** Launchers that were ended, and that the model has not yet been told about. */
  private readonly untold = new Set<Watched>();
  private isPolling = false;
  private isMeasuring = false;

  constructor(policy: SandboxPolicy) {
    this.limits = limitsOf(policy);
    const { tmp } = this.limits;
    this.tmp = tmp < Infinity ? new TmpGauge(privateTmp(policy.folder), tmp, this.closed.signal) : undefined;
  }

  watch(launcher: Launcher, tree: ProcessTree, { by, outside }: Pick<Command, 'by' | 'outside'>): WatchedLauncher {
    const watched: Watched = { launcher, tree, by, outside, hasCommand: false, idlePolls: 0, processes: [] };
    this.tmp?.start();
    return {
      ...launcher,
      run: (slot, halt) => {
        [watched.hasCommand, watched.idlePolls] = [true, 0];
        this.active.add(watched);
        if (!this.isPolling) void this.poll();
        return launcher.run(slot, halt).finally(() => (watched.hasCommand = false));
      },
      claimBreach: () => {
        this.untold.delete(watched);
        return watched.breach;
      },
    };
  }

  /** The breaches that have not been reported yet, each with what it ended. */
  claimUntold(): Map<Breach, string[]> {
    const found = new Map<Breach, string[]>();
    for (const { breach, by, processes } of this.untold) {
      if (!breach) continue;
      const ended = processes.length === 0 ? [] : [by === 'model' ? 'your background processes' : 'an MCP server'];
      found.set(breach, [...new Set([...(found.get(breach) ?? []), ...ended])]);
    }
    this.untold.clear();
    return found;
  }

  close(): void {
    this.closed.abort();
  }

  private async poll(): Promise<void> {
    this.isPolling = true;
    while (this.active.size > 0) {
      const table = await nextPoll();
      for (const each of this.active) {
        if (!each.launcher.isAlive()) this.active.delete(each);
        else if (table) each.processes = await table(each.tree.origin());
      }
      const all = [...this.active];
      await this.checkMemory(all);
      // A large folder takes long to measure, and the memory must be watched meanwhile.
      if (!this.isMeasuring) {
        this.isMeasuring = true;
        void this.checkTmp(all)
          .catch(() => {})
          .finally(() => (this.isMeasuring = false));
      }
      for (const each of all) {
        each.idlePolls = table && !each.hasCommand && each.processes.length === 0 ? each.idlePolls + 1 : 0;
        if (each.idlePolls >= IDLE_POLLS) this.active.delete(each);
      }
    }
    this.isPolling = false;
  }

  /** The launcher that uses most is ended. If that is not enough, the next poll ends another. */
  private async checkMemory(all: readonly Watched[]): Promise<void> {
    const allowed = this.limits.memory;
    const uses = all.map((watched) => {
      const { processes, tree } = watched;
      // The sandbox's /dev, with /dev/shm in it, is the one file system in memory that its commands can write to.
      const files = tree.namespaces ? usedBytes(`${tree.namespaces.root}/dev`) : 0;
      return { watched, files, bytes: files + total(processes) };
    });
    if (total(uses) <= allowed) return;
    for (const use of uses) use.bytes = await exactBytes(use.watched.processes, use.files);
    const [largest] = uses.sort((a, b) => b.bytes - a.bytes);
    const used = total(uses);
    if (largest && used > allowed) await this.end([largest.watched], { limit: 'memory', allowed, used });
  }

  /** Nothing tells which process wrote the files, so all that share the folder are ended. */
  private async checkTmp(all: readonly Watched[]): Promise<void> {
    const used = await this.tmp?.excess();
    if (used === undefined) return;
    const inside = [...new Set([...all, ...this.active])].filter(({ outside }) => !outside);
    await this.end(inside, { limit: 'tmp', allowed: this.limits.tmp, used });
    await this.tmp?.accept();
  }

  private async end(all: readonly Watched[], breach: Breach): Promise<void> {
    const alive = all.filter(({ launcher }) => launcher.isAlive());
    for (const watched of alive) {
      watched.breach = breach;
      this.untold.add(watched);
    }
    await Promise.all(alive.map(({ launcher }) => launcher.close()));
  }
}

function total(items: readonly { bytes: number }[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}
