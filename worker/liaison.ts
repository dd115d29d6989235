import { type FSWatcher, watch } from 'node:fs';
import { GoalFolder } from '../activities/home/goal-folder.js';
import { readGrants } from '../activities/home/grants.js';
import { hasRoom, releaseReserve } from '../activities/home/reserve.js';
import { Roster } from '../activities/home/roster.js';
import { currentGoal } from '../activities/home/view.js';
import type { Runners } from '../activities/session/runners.js';
import { isStop, TERMINATED } from '../workflows/after-grants.js';
import type { SIGNALS } from '../workflows/contract.js';
import type { Workflows } from './workflows.js';

const SWEEP_MS = 1500;
/** A listing costs more the more goals there are, so it is then made less often. */
const LISTING_GAP_MS_A_GOAL = 10;
/** A workflow that has not followed its goal's ending by then is terminated. */
const LINGER_MS = 5000;

type Signal = keyof typeof SIGNALS;

/**
 * Keeps Temporal in step with the goals' folders. The CLI only writes a grant and leaves a note in the inbox, so it
 * starts quickly, and an order that is given while the server or the worker is down is delivered later.
 */
export class Liaison {
  private readonly inbox: Roster;
  private readonly active: Roster;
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
    this.inbox = new Roster(home, 'inbox');
    this.active = new Roster(home, 'active');
  }

  start(): void {
    try {
      this.watcher = watch(this.inbox.path, () => this.readInbox()).on('error', () => undefined);
    } catch (error) {
      // Out of watches: the sweep still reads the inbox.
      this.warn('inbox', error);
    }
    // Activities that were under way died with the last worker. Their heartbeat timeouts would tell Temporal, slowly.
    for (const id of this.active.ids()) if (this.wasInMotion(id)) void this.settle(id, 'recover');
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

  private wasInMotion(id: string): boolean {
    try {
      const folder = new GoalFolder(this.home, id);
      const goal = folder.readGoal();
      if (!goal || goal.busy || goal.endedAt !== null) return true;
      return !folder.readRun() || readGrants(folder.path, goal.grantsRead).length > 0;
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
    if (!hasRoom(this.home)) releaseReserve(this.home);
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

  /** One goal's calls to Temporal are made in order. A clear waits for none of them. */
  private async settle(id: string, signal?: Signal): Promise<void> {
    const folder = new GoalFolder(this.home, id);
    const earlier = this.queues.get(id);
    const job = this.clearIfAsked(folder)
      .finally(() => earlier)
      .then(() => this.reconcile(folder, signal))
      .catch((error: unknown) => {
        this.warn(id, error);
        this.lookAgain(id, signal);
      });
    this.queues.set(id, job);
    await job;
    if (this.queues.get(id) === job) this.queues.delete(id);
  }

  private async clearIfAsked(folder: GoalFolder): Promise<void> {
    const goal = currentGoal(folder);
    if (!goal?.ending || goal.endedAt !== null) return;
    if (isStop(goal.ending)) await this.runners.close(folder, { ...goal, ending: goal.ending });
  }

  private async reconcile(folder: GoalFolder, signal: Signal | undefined): Promise<void> {
    const goal = currentGoal(folder);
    if (!goal || goal.endedAt !== null) return this.retire(folder, goal?.endedAt ?? 0);
    const run = folder.readRun();
    if (run && signal && (await this.workflows.signal(folder.id, signal))) return;
    const fate = run && (await this.workflows.fateOf(folder.id, run));
    if (fate === 'running') return;
    // It never began, or an upgrade failed it: the folder holds all that a new run needs.
    if (fate !== 'stopped') return folder.writeRun(await this.workflows.start(goal));
    const latest = currentGoal(folder);
    if (latest?.endedAt === null && folder.readRun() === run)
      await this.runners.close(folder, { ...latest, ending: TERMINATED });
    this.lookAgain(folder.id);
  }

  private async retire(folder: GoalFolder, endedAt: number): Promise<void> {
    const { id } = folder;
    // A crash may have come between the ending and this.
    folder.revokeRun();
    await this.runners.drop(id);
    if (await this.workflows.signal(id, 'clear')) {
      if (Date.now() - endedAt > LINGER_MS) await this.workflows.terminate(id);
      this.lookAgain(id);
    } else if (currentGoal(folder)?.endedAt !== null) this.active.delete(id);
  }

  /** Keeps the signal that says most: `recover` also announces. */
  private lookAgain(id: string, signal?: Signal): void {
    const earlier = this.unsettled.get(id);
    this.unsettled.set(id, earlier === 'recover' ? earlier : (signal ?? earlier));
  }
}
