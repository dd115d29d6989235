import { type FSWatcher, watch } from 'node:fs';
import type { Runners } from '../activities/runtime/runners.js';
import { readActions } from '../activities/store/actions.js';
import { hasRoom, releaseDiskReserve } from '../activities/store/disk-reserve.js';
import { FORMAT, GoalFolder } from '../activities/store/goal-folder.js';
import { IdSet } from '../activities/store/id-set.js';
import { attempt } from '../activities/util/inspect.js';
import { TERMINATED } from '../workflows/state/ending.js';
import type { Workflows } from './temporal.js';

const SWEEP_MS = 1500;
/** A listing costs more the more goals there are, so it is then made less often. */
const LISTING_GAP_MS_A_GOAL = 10;
/** How long a clear may take to come back through Temporal. After that, the goal is ended without it. */
const CLEAR_MS = 500;

type Signal = 'announce' | 'recover';

/**
 * Keeps Temporal in step with the goals' folders: an active goal has a workflow, which hears of each new action. The CLI
 * only stores an action and leaves a note in the inbox. So it starts quickly, and what the user does while the server
 * or the worker is down is delivered later.
 */
export class Reconciler {
  private readonly inbox: IdSet;
  private readonly active: IdSet;
  private readonly queues = new Map<string, Promise<void>>();
  /** Goals to look at in the next sweep. */
  private readonly unsettled = new Map<string, Signal | undefined>();
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;
  private nextListingAt = 0;

  constructor(
    private readonly home: string,
    private readonly workflows: Workflows,
    private readonly runners: Runners,
    private readonly warn: (id: string, error: unknown) => void,
  ) {
    this.inbox = new IdSet(home, 'inbox');
    this.active = new IdSet(home, 'active');
  }

  start(): void {
    try {
      this.watcher = watch(this.inbox.path, () => this.readInbox()).on('error', () => undefined);
    } catch (error) {
      // Out of watches: the sweep still reads the inbox.
      this.warn('inbox', error);
    }
    // Activities that were under way died with the last worker. Temporal would notice only at their heartbeat timeouts.
    for (const id of this.active.ids()) if (this.mayNeedWaking(id)) void this.settle(id, 'recover');
    this.readInbox();
    this.scheduleSweep();
  }

  stop(): void {
    this.stopped = true;
    this.watcher?.close();
    clearTimeout(this.timer);
  }

  async launched(id: string): Promise<void> {
    await this.queues.get(id);
  }

  /** Waking a goal replays its history, so those that were plainly waiting are left asleep. */
  private mayNeedWaking(id: string): boolean {
    try {
      const folder = new GoalFolder(this.home, id);
      const goal = folder.readPublished();
      // A queued goal's turn may have come just as the last worker died.
      if (!goal || goal.busy || goal.queued || goal.endedAt !== null) return true;
      return folder.readRun()?.format !== FORMAT || readActions(folder.path, goal.actionsRead).length > 0;
    } catch {
      return true;
    }
  }

  private readInbox(): void {
    try {
      for (const id of this.inbox.ids()) {
        this.active.add(id);
        this.inbox.delete(id);
        void this.settle(id, 'announce');
      }
    } catch (error) {
      this.warn('inbox', error);
    }
  }

  private scheduleSweep(): void {
    if (this.stopped) return;
    const sweep = (): Promise<void> => this.sweep().catch((error: unknown) => this.warn('sweep', error));
    this.timer = setTimeout(() => void sweep().then(() => this.scheduleSweep()), SWEEP_MS);
  }

  /** Finds workflows that were terminated or deleted from outside, which nothing else would tell a waiting goal. */
  private async sweep(): Promise<void> {
    if (!hasRoom(this.home)) releaseDiskReserve(this.home);
    this.readInbox();
    for (const [id, signal] of Array.from(this.unsettled)) {
      this.unsettled.delete(id);
      await this.settle(id, signal);
    }
    if (performance.now() < this.nextListingAt) return;
    const active = this.active.ids();
    this.nextListingAt = performance.now() + active.length * LISTING_GAP_MS_A_GOAL;
    for (const id of await this.workflows.missingOf(active)) await this.settle(id);
  }

  /** One goal's calls to Temporal are made in order. */
  private async settle(id: string, signal?: Signal): Promise<void> {
    const folder = new GoalFolder(this.home, id);
    if (isClearAsked(folder)) setTimeout(() => void this.endIfDue(folder), CLEAR_MS);
    const job = Promise.resolve(this.queues.get(id))
      .then(() => (folder.isActive ? this.keepRunning(folder, signal) : this.retire(folder)))
      .catch((error: unknown) => {
        this.warn(id, error);
        this.lookAgain(id, signal);
      });
    this.queues.set(id, job);
    await job;
    if (this.queues.get(id) === job) this.queues.delete(id);
  }

  private async endIfDue(folder: GoalFolder): Promise<void> {
    if (folder.isActive) await this.runners.end(folder, null).catch((error: unknown) => this.warn(folder.id, error));
  }

  private async keepRunning(folder: GoalFolder, signal: Signal | undefined): Promise<void> {
    const { id } = folder;
    const run = folder.readRun();
    // A history of another format cannot be replayed. Like a failed one, it gives way to a run that starts from the journal.
    const isUsable = run?.format === FORMAT;
    if (isUsable && signal && (await this.workflows.signal(id, isClearAsked(folder) ? 'clear' : signal))) return;
    const status = run && (await this.workflows.statusOfRun(id, run.id));
    // The goal may have ended, or ended and been resumed, while Temporal was asked.
    if (!folder.isActive || folder.readRun()?.id !== run?.id) return this.lookAgain(id);
    if (status === 'stopped') await this.runners.end(folder, TERMINATED);
    else if (status !== 'running' || !isUsable) await this.startRun(folder);
  }

  private async startRun(folder: GoalFolder): Promise<void> {
    const run = await this.workflows.start(folder.id, folder.readPublished()?.settings);
    // If the goal was cleared meanwhile, writing `run.json` would make it count as active again.
    if (folder.isActive) folder.writeRun(run);
  }

  private async retire(folder: GoalFolder): Promise<void> {
    await this.runners.drop(folder);
    await this.workflows.signal(folder.id, 'clear');
    if (!folder.isActive) this.active.delete(folder.id);
  }

  /** Has the next sweep try again. A pending `recover` is kept, since it also does the job of `announce`. */
  private lookAgain(id: string, signal?: Signal): void {
    const earlier = this.unsettled.get(id);
    this.unsettled.set(id, earlier === 'recover' ? earlier : (signal ?? earlier));
  }
}

function isClearAsked(folder: GoalFolder): boolean {
  const last = attempt(() => readActions(folder.path).at(-1)?.kind);
  return last === 'clear' || last === 'replace';
}
