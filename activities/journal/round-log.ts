import type { Checkpoint } from '../checkpoint/types.js';
import type { Entry, EntryOf } from './entries.js';

export type PastCheck = EntryOf<'check'>;

/** What has been done towards judging the round under way, so that a retry repeats none of it. */
export class RoundLog {
  baseline: PastCheck[] = [];
  checks: PastCheck[] = [];
  /** This round's. A person may have touched the files since, and then it is `inDoubt`. */
  checkpoint: Checkpoint | undefined;
  inDoubt = false;
  /** When this round's files were last found to be new, which voids its checks and its verdict. */
  changedAt = 0;
  lastTree: string | undefined;
  last: { verdict: EntryOf<'evaluation'>; checks: PastCheck[]; checkpoint: Checkpoint | undefined } | undefined;

  take(entry: Entry): void {
    if (entry.type === 'checkpoint') this.lastTree = entry.checkpoint.tree;
    if (entry.type === 'users_changes') this.inDoubt = true;
    if (entry.type === 'grant') {
      this.inDoubt ||= ['resume', 'restore', 'say', 'amend'].includes(entry.grant.kind);
      if ('changes' in entry.grant && entry.grant.changes.checks) [this.baseline, this.checks] = [[], []];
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
    } else if (entry.type === 'turn_end' || entry.type === 'ended') {
      this.reset();
    }
  }

  reset(): void {
    this.checks = [];
    this.checkpoint = undefined;
  }
}
