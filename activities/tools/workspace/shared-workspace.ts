import { type Author, SLOW_COMMAND_MS } from '../../checkpoint/timeline.js';
import type { Checkpoints } from '../../checkpoint/types.js';
import type { Journal } from '../../journal/journal.js';
import type { Shell } from '../../sandbox/shell/types.js';
import { changedByOthers } from './users-work.js';

/** Up to this many files, a scan takes a few milliseconds and is always made. */
const ALWAYS_SCANNED = 1000;
/** A larger workspace is scanned only after this much idle time per file, so that scans take about a tenth of the time. */
const GAP_MS_A_FILE = 0.08;
const BACKGROUND_POLL_MS = 1000;
const MAX_NAMED = 50;

/**
 * Keeps the goal's changes apart from the user's, who goes on working in the same checkout. A scan before and after a
 * command says exactly what the command did. Where that would be slow, only the paths that it is seen to hit are scanned,
 * and the next checkpoint tells the rest apart by the times of the files.
 */
export class SharedWorkspace {
  /** It stays false in `goal verify`, whose checks are the user's doing. */
  #isWorker = false;
  #idleSince = 0;
  #hasUnscannedWork = false;
  #recordedUpTo: string | undefined;
  #backgroundPoll: NodeJS.Timeout | undefined;

  constructor(
    private readonly workspace: string,
    private readonly store: Checkpoints,
    private readonly journal: Journal,
    private readonly shell: Pick<Shell, 'hasBackground'>,
  ) {}

  /** For the worker, before it runs anything. */
  takeOver(): void {
    const { timeline } = this.store;
    const { goal, evaluation, idleSince, usersChanges } = this.journal.state;
    this.#isWorker = true;
    this.#recordedUpTo = usersChanges.upTo;
    // Format 1 kept no timeline, and took every change for the goal's. Only a hold is known to be the user's time.
    if (!timeline.present && evaluation.lastTree !== undefined) {
      timeline.begin('goal', goal.startedAt);
      timeline.begin('user', idleSince);
    }
    timeline.endAbandonedPeriod();
  }

  /** Runs a command or a file tool. `hits` are the absolute paths that it is seen to delete or overwrite. */
  async asGoal<T>(hits: readonly string[], work: () => Promise<T>): Promise<T> {
    if (!this.#isWorker) return work();
    const { store } = this;
    const whole = this.#isScanQuick();
    await store.scan({ hits, whole });
    await this.recordUsersChanges();
    this.#stopPolling();
    store.timeline.begin('goal');
    const startedAt = performance.now();
    const result = await work().finally(() => this.#handBack());
    this.#hasUnscannedWork = !whole;
    // A failed scan must not lose the command's result. If the workspace is gone, the next step says so.
    await store.scan({ hits, whole, by: 'goal' }).catch(() => undefined);
    // The user may have saved a file during a slow command, so what it found does not wait in memory.
    if (performance.now() - startedAt >= SLOW_COMMAND_MS) await store.save().catch(() => undefined);
    this.#idleSince = performance.now();
    return result;
  }

  /** The first checkpoint is a scan too, so the first command need not wait for another. */
  noteFirstScan(): void {
    this.#idleSince = performance.now();
  }

  /** Equal for equal files. */
  async tree(): Promise<string> {
    if (this.#hasUnscannedWork || !this.#isWorker) await this.store.scan();
    this.#hasUnscannedWork = false;
    return this.store.scannedTree();
  }

  isChangedByOthers(file: string): Promise<boolean> {
    return changedByOthers(this.store, this.workspace)(file);
  }

  /** Finds what the user has changed: always after a hold, and otherwise if that is quick. */
  async catchUp({ afterHold }: { afterHold: boolean }): Promise<void> {
    const hasBegun = this.journal.state.evaluation.lastTree !== undefined;
    if (!this.#isWorker || !hasBegun || !(afterHold || this.#isScanQuick())) return;
    await this.store.scan();
    this.#hasUnscannedWork = false;
    await this.recordUsersChanges();
  }

  /** Before the goal stands still, so that all that is found afterwards is known to be the user's. */
  async leave({ forHold }: { forHold: boolean }): Promise<void> {
    if (forHold && this.#hasUnscannedWork) await this.catchUp({ afterHold: true });
    await this.store.save();
  }

  /** Once the goal's processes are gone. */
  close(): void {
    this.#stopPolling();
    if (this.#isWorker && this.store.timeline.present?.author === 'uncertain') this.#begin('user');
  }

  /** Puts copies of the user's changes on disk, and has the model told of them. */
  async recordUsersChanges(): Promise<void> {
    const { upTo, files } = await this.store.changesByOthers(this.#recordedUpTo);
    if (files.size === 0) return;
    await this.store.save();
    this.#recordedUpTo = upTo;
    const paths = [...files].flatMap(([path, author]) => (author === 'user' ? [path] : []));
    if (paths.length > 0) {
      this.journal.append({ type: 'users_changes', upTo, paths: paths.slice(0, MAX_NAMED), total: paths.length });
    }
  }

  #isScanQuick(): boolean {
    const weight = this.store.scanWeight();
    return weight <= ALWAYS_SCANNED || performance.now() - this.#idleSince >= weight * GAP_MS_A_FILE;
  }

  async #handBack(): Promise<void> {
    if (!(await this.shell.hasBackground())) return this.#begin('user');
    this.#begin('uncertain');
    const poll = setInterval(() => void endIfIdle(), BACKGROUND_POLL_MS).unref();
    const endIfIdle = async (): Promise<void> => {
      if ((await this.shell.hasBackground()) || this.#backgroundPoll !== poll) return;
      this.#stopPolling();
      this.#begin('user');
    };
    this.#backgroundPoll = poll;
  }

  #begin(author: Author): void {
    try {
      this.store.timeline.begin(author);
    } catch {
      // The disk is full, which the journal's next write reports.
    }
  }

  #stopPolling(): void {
    clearInterval(this.#backgroundPoll);
    this.#backgroundPoll = undefined;
  }
}
