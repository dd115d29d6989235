import { afterAction } from '../../workflows/state/after-action.js';
import { afterReport, type Report } from '../../workflows/state/after-report.js';
import { afterDowntime } from '../../workflows/state/clock.js';
import { ended } from '../../workflows/state/ending.js';
import { type CheckResult, type Goal, type Usage, withCheckResults } from '../../workflows/state/goal.js';
import { goalStartedBy, publicAction } from '../store/actions.js';
import type { Entry } from './entries.js';

/** The workflow's state, worked out from the journal with the workflow's own reducers. Each new run starts from it. */
export class GoalLog {
  /** Undefined until the action that started the goal is recorded. */
  goal: Goal | undefined;
  lastReport: Report | undefined;

  constructor(private readonly id: string) {}

  /** `checks` are those that have run since the last turn ended. */
  take(entry: Entry, usage: Usage, checks: readonly CheckResult[] = []): void {
    const { goal } = this;
    if (entry.type === 'action') {
      this.goal = goal ? afterAction(goal, publicAction(entry.action)) : goalStartedBy(this.id, entry.action);
    } else if (!goal) return;
    else if (entry.type === 'outcome') {
      const { outcome, at, downtimeMs } = entry;
      this.lastReport = { outcome, at, downtimeMs, usage, actionsRead: goal.actionsRead, moves: goal.moves + 1 };
      this.goal = afterReport(goal, this.lastReport);
    } else if (entry.type === 'message' && entry.turn !== undefined && goal.stage !== 'work') {
      this.goal = { ...goal, stage: 'work', turns: entry.turn - 1, turnStartedAt: entry.at };
    } else if (entry.type === 'ended') {
      const checked = withCheckResults(afterDowntime(goal, entry.downtimeMs), checks);
      this.goal = ended({ ...checked, usage }, entry.ending, entry.at);
    }
  }
}
