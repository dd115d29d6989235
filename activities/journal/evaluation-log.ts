import type { Checkpoint } from '../checkpoint/types.js';
import type { Entry, EntryOf } from './entries.js';

export type PastCheck = EntryOf<'check'>;

/** How far the evaluation of the present turn has got, so that a retry repeats none of it. */
export class EvaluationLog {
  baseline: PastCheck[] = [];
  checks: PastCheck[] = [];
  /** The checkpoint of this turn. It is `inDoubt` if the user may have changed files since. */
  checkpoint: Checkpoint | undefined;
  inDoubt = false;
  /** When this turn's files were last found to have changed. Checks and verdicts from before then do not count. */
  changedAt = 0;
  lastTree: string | undefined;
  last: { verdict: EntryOf<'evaluation'>; checks: PastCheck[]; checkpoint: Checkpoint | undefined } | undefined;

  take(entry: Entry): void {
    if (entry.type === 'checkpoint') this.lastTree = entry.checkpoint.tree;
    if (entry.type === 'users_changes') this.inDoubt = true;
    if (entry.type === 'action') {
      this.inDoubt ||= ['resume', 'restore', 'say', 'amend'].includes(entry.action.kind);
      if ('changes' in entry.action && entry.action.changes.checks) [this.baseline, this.checks] = [[], []];
    } else if (entry.type === 'checkpoint' && entry.turn > 0) {
      if (entry.checkpoint.tree !== this.checkpoint?.tree) [this.checks, this.changedAt] = [[], entry.at];
      this.checkpoint = entry.checkpoint;
      this.inDoubt = false;
    } else if (entry.type === 'check') {
      const others = (checks: PastCheck[]): PastCheck[] =>
        checks.filter((check) => check.result.command !== entry.result.command);
      if (entry.baseline) this.baseline = [...others(this.baseline), entry];
      else this.checks = [...others(this.checks), entry];
    } else if (entry.type === 'evaluation') {
      this.last = { verdict: entry, checks: this.checks, checkpoint: this.checkpoint };
    } else if (entry.type === 'turn_end' || entry.type === 'ended' || entry.type === 'verify') {
      [this.checks, this.checkpoint] = [[], undefined];
    }
  }
}
