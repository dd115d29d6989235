import { endingDue } from '../../workflows/state/caps.js';
import type { Ending, Goal } from '../../workflows/state/goal.js';
import { needsPerson, stateOf } from '../../workflows/state/status.js';
import { readActions } from '../store/actions.js';
import { downtimeOf } from '../store/downtime.js';
import type { Caller, GoalFolder } from '../store/goal-folder.js';
import { withGoalLock } from '../store/goal-lock.js';
import { upToDate } from '../store/local-status.js';
import { endGoal } from './ending.js';
import type { KeepAwake } from './keep-awake.js';
import { notify } from './notify.js';
import { Queue } from './queue.js';
import { Runner } from './runner.js';

/** The runners of this worker's active goals. */
export class Runners {
  private readonly runners = new Map<string, Runner>();
  private readonly queue = new Queue((folder) => this.of(folder));
  private isWindingDown = false;

  constructor(
    private readonly warn: (id: string, error: unknown) => void,
    private readonly awake: KeepAwake,
  ) {}

  of(folder: GoalFolder): Runner {
    if (this.isWindingDown) throw new Error('The worker is stopping.');
    const runner = this.runners.get(folder.id) ?? new Runner(folder, (each) => this.queue.admit(each));
    this.runners.set(folder.id, runner);
    return runner;
  }

  /** Where the workflow starts from. If the journal is damaged, the last published state serves to say so. */
  async goalOf(folder: GoalFolder): Promise<Goal | undefined> {
    return (await this.of(folder).goal()) ?? folder.readPublished();
  }

  /** Copies the workflow's state to the goal's folder, and tells the user when it comes to need them. */
  publish(folder: GoalFolder, goal: Goal): void {
    this.awake.follow(goal);
    const [state, before] = [stateOf(goal), folder.readPublished() ?? goal];
    folder.publish(goal);
    if (needsPerson(state) && state !== stateOf(before)) this.notify(folder, goal, folder.readCaller());
    const standsStill = !goal.busy && (goal.queued || needsPerson(state));
    if (standsStill && goal.queued) void this.runners.get(folder.id)?.stopServers();
    if (standsStill || before.endedAt !== null) this.wakeQueue(folder);
  }

  /**
   * Ends the goal if an ending is due, counting the user's latest actions, and otherwise with `stop` if that is given.
   * Gives the ended goal, or else the goal to go on from; undefined if it had ended already.
   */
  end(folder: GoalFolder, stop: Ending | null, workflowsGoal?: Goal): Promise<Goal | undefined> {
    return withGoalLock(folder, async () => {
      if (!folder.isActive) return undefined;
      const runner = this.of(folder);
      const known = (await runner.goal()) ?? workflowsGoal ?? folder.readPublished();
      if (!known) return undefined;
      const goal = upToDate(folder, known);
      const ending = goal.ending ?? stop ?? endingDue(goal, Date.now());
      if (!ending) return known;

      await runner.stop();
      try {
        const [caller, journal] = [folder.readCaller(), await runner.journal().catch(() => undefined)];
        await journal
          ?.recordEnding(readActions(folder.path), ending, downtimeOf(folder.home))
          .catch((error: unknown) => this.warn(folder.id, error));
        const final = await endGoal(folder, journal?.state.goal ?? goal, ending, journal?.state);
        this.notify(folder, final, caller);
        return final;
      } finally {
        await this.drop(folder);
      }
    });
  }

  /** Lets go of a goal that has ended. */
  async drop(folder: GoalFolder): Promise<void> {
    const runner = this.runners.get(folder.id);
    this.runners.delete(folder.id);
    this.awake.forget(folder.id);
    await runner?.close();
    this.wakeQueue(folder);
  }

  async windDown(graceMs: number): Promise<void> {
    this.isWindingDown = true;
    await Promise.allSettled([...this.runners.values()].map((runner) => runner.windDown(graceMs)));
  }

  private wakeQueue(folder: GoalFolder): void {
    this.queue.wakeThoseBeside(folder).catch((error: unknown) => this.warn(folder.id, error));
  }

  private notify(folder: GoalFolder, goal: Goal, caller: Caller | undefined): void {
    notify(folder, goal, caller).catch((error: unknown) => this.warn(folder.id, error));
  }
}
