import { CancellationScope, condition, patched, sleep } from '@temporalio/workflow';
import { afterGrants, CLEARED, ended, withoutVerdict } from './after-grants.js';
import { afterReport } from './after-report.js';
import { isOutOfTime } from './caps.js';
import { settleClock, timeCapAt } from './clock.js';
import type { Activities, Caller } from './contract.js';
import { dispatch, local, type Result } from './dispatch.js';
import type { Ending, Goal } from './goal.js';
import type { Inbox } from './inbox.js';
import { beginActivity } from './next-move.js';
import { Publisher } from './publisher.js';
import { endingSummary, idleSummary } from './summaries.js';

/** Carries out moves. All the deciding is done by the pure functions that it calls. */
export class Run {
  private readonly publisher = new Publisher();

  constructor(
    public goal: Goal,
    private readonly caller: Caller,
    private readonly inbox: Inbox,
  ) {}

  async readInbox(): Promise<void> {
    while (this.inbox.announced) {
      this.inbox.announced = false;
      const news = await local.readGrants(this.caller, this.goal.grantsRead);
      if (news) this.goal = afterGrants(this.goal, news);
      else this.inbox.cleared = true;
    }
    if (this.inbox.cleared) this.goal = { ...this.goal, ending: this.goal.ending ?? CLEARED };
  }

  async idle(until: number | null): Promise<void> {
    this.publisher.publish(this.goal);
    if (until === null) await condition(() => this.isWanted());
    else await condition(() => this.isWanted(), until - Date.now(), { summary: idleSummary(this.goal) });
  }

  /** Runs an activity, and keeps reading grants meanwhile. Walks away from it when the goal must end. */
  async perform(activity: keyof Activities): Promise<void> {
    this.goal = beginActivity(this.goal, activity, Date.now());
    this.inbox.recovered = false;
    const scope = new CancellationScope();
    let result: Result | undefined;
    void scope.run(async () => {
      result = await dispatch(activity, this.goal, this.caller);
    });
    do {
      this.publisher.publish(this.goal);
      await condition(() => result !== undefined || this.isWanted());
      await this.readInbox();
    } while (!result && !this.goal.ending && !this.inbox.recovered && !isOutOfTime(this.goal, Date.now()));

    this.goal = { ...this.goal, busy: false };
    if (result) this.take(result);
    else scope.cancel();
  }

  /** False if the goal's folder did not agree, and the goal goes on. */
  async end(ending: Ending): Promise<boolean> {
    const closing = await local.close(this.caller, { ...this.goal, ending });
    switch (closing.kind) {
      case 'closed':
      case 'revoked':
        this.goal = closing.kind === 'closed' ? closing.goal : ended(this.goal, ending, Date.now());
        this.publisher.publish(this.goal);
        // The timeline shows a timer's label, but not a local activity's.
        void sleep(1, { summary: endingSummary(this.goal.ending ?? ending) });
        return true;
      case 'unread_grants':
        this.goal = { ...this.goal, ending: null };
        if ((ending.state === 'met' || ending.state === 'impossible') && patched('judge-again'))
          this.goal = withoutVerdict(this.goal);
        this.inbox.announced = true;
        return false;
      case 'unproven':
        this.goal = { ...this.goal, ending: null };
        this.block('Temporal reported a success that the journal does not bear out.');
        return false;
    }
  }

  /** Wakes the workflow at the time cap, with one timer for many activities. */
  async keepAlarm(): Promise<never> {
    for (;;) {
      const alarm = timeCapAt(this.goal);
      const hasMoved = (): boolean => timeCapAt(this.goal) !== alarm;
      if (alarm !== null && alarm > Date.now()) await condition(hasMoved, alarm - Date.now(), { summary: 'Time cap' });
      await condition(hasMoved);
    }
  }

  private isWanted(): boolean {
    return this.inbox.announced || isOutOfTime(this.goal, Date.now());
  }

  /** A forged result is dropped. Asking again repeats no work. */
  private take(result: Result): void {
    if ('failure' in result) this.block(result.failure);
    if (!('report' in result)) return;
    this.goal = afterReport(this.goal, result.report, Date.now());
    if (result.report.grantsRead > this.goal.grantsRead) this.inbox.announced = true;
  }

  private block(reason: string): void {
    this.goal = settleClock({ ...this.goal, blocked: reason }, Date.now());
  }
}
