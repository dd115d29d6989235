import { hasPassed } from '../../workflows/state/decision.js';
import type { CheckResult, RerunCause } from '../../workflows/state/goal.js';
import type { Checkpoint } from '../checkpoint/types.js';
import { type Changes, changesAccess, needsSetup } from '../store/settings.js';
import type { Entry, EntryOf } from './entries.js';

export type PastCheck = EntryOf<'check'>;

const REMEMBERED_FAILURES = 200;

/** How far the evaluation of the present turn has got, so that a retry repeats none of it. */
export class EvaluationLog {
  /** One that `isLate` ran after work had begun, because the check or its access was new. */
  baseline: (PastCheck & { isLate?: boolean })[] = [];
  checks: PastCheck[] = [];
  reruns: { commands: string[]; cause: RerunCause }[] = [];
  /** The results of the commands of the latest audit. */
  auditResults: EntryOf<'result'>[] = [];
  /** The id of the last command that it began. */
  auditCall: string | undefined;
  /** The checkpoint of this turn. It is `inDoubt` if the user may have changed files since. */
  checkpoint: Checkpoint | undefined;
  inDoubt = false;
  /** When this turn's files were last found to have changed. Checks and verdicts from before then do not count. */
  changedAt = 0;
  lastTree: string | undefined;
  last: { verdict: EntryOf<'evaluation'>; checks: PastCheck[]; checkpoint: Checkpoint | undefined } | undefined;
  private failures: string[] = [];
  private hasWorkBegun = false;

  get results(): CheckResult[] {
    return this.checks.map(({ result }) => result);
  }

  take(entry: Entry): void {
    if (entry.type === 'checkpoint') this.lastTree = entry.checkpoint.tree;
    if (entry.type === 'users_changes') this.inDoubt = true;
    if (entry.type === 'conversation' && entry.role === 'audit') [this.auditResults, this.auditCall] = [[], undefined];
    if (entry.type === 'call' && entry.role === 'work') this.hasWorkBegun = true;
    if (entry.type === 'call' && entry.role === 'audit') this.auditCall = entry.id;
    if (entry.type === 'result' && entry.role === 'audit' && entry.ran) this.auditResults.push(entry);
    if (entry.type === 'action') {
      this.inDoubt ||= ['resume', 'restore', 'say', 'amend'].includes(entry.action.kind);
      if ('changes' in entry.action) this.takeChanges(entry.action.changes);
    } else if (entry.type === 'checkpoint' && entry.turn > 0) {
      if (entry.checkpoint.tree !== this.checkpoint?.tree) {
        this.forgetChecks();
        this.changedAt = entry.at;
      }
      this.checkpoint = entry.checkpoint;
      this.inDoubt = false;
    } else if (entry.type === 'check') this.takeCheck(entry);
    else if (entry.type === 'rerun') {
      this.reruns.push(entry);
      this.checks = without(this.checks, entry.commands);
    } else if (entry.type === 'evaluation') {
      this.last = { verdict: entry, checks: this.checks, checkpoint: this.checkpoint };
    } else if (entry.type === 'turn_end' || entry.type === 'ended' || entry.type === 'verify') {
      this.forgetChecks();
      this.checkpoint = undefined;
    }
  }

  hasFailedOnSameFiles({ result, trees }: PastCheck): boolean {
    return trees !== undefined && this.failures.includes(`${trees[0]} ${result.command}`);
  }

  private takeChanges(changes: Changes): void {
    const { checks } = changes;
    if (checks) this.baseline = this.baseline.filter(({ result }) => checks.includes(result.command));
    const mayFixChecks = changesAccess(changes) || needsSetup(changes);
    if (mayFixChecks) {
      // A check that failed under the old access or set-up runs again, and is not flaky if it then passes.
      this.baseline = this.baseline.filter(({ result }) => hasPassed(result));
      this.failures = [];
    }
    if (checks || mayFixChecks) this.forgetChecks();
  }

  private takeCheck(check: PastCheck): void {
    const { result, trees = [] } = check;
    if (check.baseline)
      this.baseline = [...without(this.baseline, [result.command]), { ...check, isLate: this.hasWorkBegun }];
    else this.checks = [...without(this.checks, [result.command]), check];
    // Both trees count, since a check may write a report.
    if (!hasPassed(result))
      this.failures = [...this.failures, ...trees.map((tree) => `${tree} ${result.command}`)].slice(
        -REMEMBERED_FAILURES,
      );
  }

  private forgetChecks(): void {
    [this.checks, this.reruns] = [[], []];
  }
}

function without(checks: readonly PastCheck[], commands: readonly string[]): PastCheck[] {
  return checks.filter(({ result }) => !commands.includes(result.command));
}
