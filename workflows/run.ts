import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import type { RunId } from './contract.js';
import { activities, local } from './proxies.js';
import type { Signals } from './signals.js';
import { afterActions, type PublicAction } from './state/after-action.js';
import { afterReport, type Report } from './state/after-report.js';
import { isOutOfTime } from './state/caps.js';
import { afterDowntime, timeCapAt } from './state/clock.js';
import { CLEARED, ended } from './state/ending.js';
import type { Ending, Goal } from './state/goal.js';
import { type ActivityName, beginActivity } from './state/next-move.js';
import { publish } from './ui/publish.js';
import { activitySummary, endingSummary, idleSummary } from './ui/summaries.js';

/** Carries out moves. All the deciding is done by the pure functions in `state/`. */
export class Run {
  /** While a report is awaited: the goal as it was when the activity began, and the actions that have come since. */
  private underWay: { goal: Goal; actions: PublicAction[] } | undefined;

  constructor(
    public goal: Goal,
    private readonly runId: RunId,
    private readonly signals: Signals,
  ) {}

  /** Takes in the user's new actions and, if `moveNumber` is given, the report on that activity. */
  async readFolder(moveNumber: number | null = null): Promise<void> {
    while (this.signals.announced || moveNumber !== null) {
      this.signals.announced = false;
      const found = await local.read(this.runId, this.goal.actionsRead, moveNumber);
      if (found) this.take(found.actions, found.report);
      else this.signals.cleared = true;
      this.goal = afterDowntime(this.goal, found?.downtimeMs);
      moveNumber = null;
    }
    if (this.signals.cleared) this.goal = { ...this.goal, ending: this.goal.ending ?? CLEARED };
  }

  async idle(until: number | null): Promise<void> {
    publish(this.goal);
    if (until === null) await condition(() => this.needsAttention());
    else await condition(() => this.needsAttention(), until - Date.now(), { summary: idleSummary(this.goal) });
  }

  /** Asks once whether the goal may go, and then not until a signal comes. */
  async waitInQueue(): Promise<void> {
    if (!this.signals.queueMayHaveMoved) return this.idle(null);
    this.signals.queueMayHaveMoved = false;
    await this.perform('admit');
  }

  /** Runs an activity, and keeps reading actions meanwhile. If no report comes of it, the loop asks for the move again. */
  async perform(activity: ActivityName): Promise<void> {
    this.goal = beginActivity(this.goal, activity, Date.now());
    this.underWay ??= { goal: this.goal, actions: [] };
    this.signals.recovered = false;
    const { moves } = this.goal;
    const options = { summary: activitySummary(activity, this.goal) };
    const scope = new CancellationScope();
    let isDone = false;
    const done = (): void => void (isDone = true);
    scope.run(() => activities[activity].executeWithOptions(options, [this.runId, moves])).then(done, done);

    do {
      publish(this.goal);
      await condition(() => isDone || this.needsAttention());
      if (isDone) return this.readFolder(moves);
      await this.readFolder();
    } while (!this.goal.ending && !this.signals.recovered && !isOutOfTime(this.goal, Date.now()));
    scope.cancel();
  }

  /** False if an action of the user's came just in time to prevent it, and the goal goes on. */
  async end(ending: Ending): Promise<boolean> {
    this.goal = (await local.end(this.runId, this.goal, this.signals.cleared)) ?? ended(this.goal, ending, Date.now());
    this.underWay = undefined;
    this.signals.announced = true;
    if (this.goal.endedAt === null) return false;
    publish(this.goal);
    // The timeline shows a timer's label, but not a local activity's.
    void sleep(1, { summary: endingSummary(this.goal.ending ?? ending) });
    return true;
  }

  /**
   * Keeps a timer set for the time cap. When it fires, Temporal tests every waiting `condition` again, and the loop sees
   * that time is up. One timer serves for many activities.
   */
  async wakeAtTimeCap(): Promise<never> {
    for (;;) {
      const capAt = timeCapAt(this.goal);
      const hasMoved = (): boolean => timeCapAt(this.goal) !== capAt;
      if (capAt !== null && capAt > Date.now()) await condition(hasMoved, capAt - Date.now(), { summary: 'Time cap' });
      await condition(hasMoved);
    }
  }

  private needsAttention(): boolean {
    return this.signals.announced || isOutOfTime(this.goal, Date.now());
  }

  private take(actions: PublicAction[], report: Report | undefined): void {
    this.goal = afterActions(this.goal, actions);
    this.underWay?.actions.push(...actions);
    if (!report || !this.underWay) return;
    // The state is worked out again in the journal's order, so that both agree: the actions that the activity saw, its
    // report, and then the actions that came too late for it.
    const { goal, actions: since } = this.underWay;
    const seen = since.filter(({ number }) => number <= report.actionsRead);
    this.goal = afterActions(afterReport(afterActions(goal, seen), report), since.slice(seen.length));
    this.underWay = undefined;
  }
}
