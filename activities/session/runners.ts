import { isStop } from '../../workflows/after-grants.js';
import type { Closing, Report, Task } from '../../workflows/contract.js';
import type { Ending, Goal } from '../../workflows/goal.js';
import { needsPerson, stateOf } from '../../workflows/status.js';
import type { CallerSettings, GoalFolder } from '../home/goal-folder.js';
import { withGoalLock } from '../home/goal-lock.js';
import { Mandate } from '../home/mandate.js';
import { Roster } from '../home/roster.js';
import type { Journal } from '../journal/journal.js';
import { bearsOut, closeBooks, recordEnding } from './ending.js';
import { notify } from './notify.js';
import { openJournal } from './open-journal.js';
import { withOvertime } from './overtime.js';
import { type Activity, Runner } from './runner.js';

/** The goals that this worker has in hand. */
export class Runners {
  private readonly runners = new Map<string, Runner>();
  private readonly closings = new Map<string, Promise<Closing>>();
  /** An attempt that adopts a running one must share its measure of time. */
  private readonly timed = new WeakMap<Promise<Report>, Promise<Report>>();
  private windingDown = false;

  constructor(private readonly warn: (id: string, error: unknown) => void) {}

  perform(folder: GoalFolder, name: string, activity: Activity, task: Task): Promise<Report> {
    const running = this.of(folder).perform(name, activity, task);
    const atTimeCap = async (goal: Goal & { ending: Ending }): Promise<void> => {
      await this.close(folder, goal);
      // The workflow did not ask for this ending, and must be told of it.
      new Roster(folder.home, 'inbox').add(folder.id);
    };
    const timed =
      this.timed.get(running) ?? withOvertime(folder, running, atTimeCap, (error) => this.warn(folder.id, error));
    this.timed.set(running, timed);
    return timed;
  }

  /** Keeps the workflow's state in the goal's folder, and tells the user when it comes to need them. */
  publish(folder: GoalFolder, goal: Goal): void {
    const state = stateOf(goal);
    const isNews = needsPerson(state) && state !== stateOf(folder.readGoal() ?? goal);
    folder.writeGoal(goal);
    if (isNews) this.notify(folder, goal, folder.readCaller());
  }

  close(folder: GoalFolder, goal: Goal & { ending: Ending }): Promise<Closing> {
    const closing =
      this.closings.get(folder.id) ??
      withGoalLock(folder, () => this.end(folder, goal)).finally(() => this.closings.delete(folder.id));
    this.closings.set(folder.id, closing);
    return closing;
  }

  /** For a goal that ended while this worker could not act on it. */
  async drop(id: string): Promise<void> {
    const session = await this.runners.get(id)?.stop();
    this.runners.delete(id);
    await session?.close();
  }

  async windDown(graceMs: number): Promise<void> {
    this.windingDown = true;
    await Promise.allSettled([...this.runners.values()].map((runner) => runner.windDown(graceMs)));
  }

  private of(folder: GoalFolder): Runner {
    if (this.windingDown) throw new Error('The worker is stopping.');
    const runner = this.runners.get(folder.id) ?? new Runner(folder);
    this.runners.set(folder.id, runner);
    return runner;
  }

  private async end(folder: GoalFolder, goal: Goal & { ending: Ending }): Promise<Closing> {
    const mandate = new Mandate(folder);
    if (!isStop(goal.ending) && mandate.grants.length > goal.grantsRead) return { kind: 'unread_grants' };

    const session = await this.of(folder).stop();
    // A goal with a damaged journal can still be cleared.
    const journal = session?.journal ?? (await openJournal(folder).catch(() => undefined));
    try {
      if (!bearsOut(journal?.memory, mandate, goal.ending)) return { kind: 'unproven' };
      // A loop may not end itself on words that it has not heard. It hears them in its next turn.
      if (goal.ending.state === 'finished' && journal && hasUnheard(journal, mandate)) return { kind: 'unread_grants' };
      const caller = folder.readCaller();
      if (journal)
        await closeBooks(journal, mandate, goal.ending).catch((error: unknown) => this.warn(folder.id, error));
      const final = await recordEnding(folder, goal, journal?.memory);
      this.notify(folder, final, caller);
      return { kind: 'closed', goal: final };
    } finally {
      this.runners.delete(folder.id);
      await journal?.close();
    }
  }

  private notify(folder: GoalFolder, goal: Goal, caller: CallerSettings | undefined): void {
    notify(folder, goal, caller).catch((error: unknown) => this.warn(folder.id, error));
  }
}

function hasUnheard(journal: Journal, mandate: Mandate): boolean {
  journal.recordGrants(mandate.grants);
  return journal.memory.unheard.length > 0;
}
