import type { Entry } from './entries.js';

const MAX_NAMED = 50;

/** The files that the user has changed during the goal. */
export class UsersChanges {
  /** The commit of the checkpoints up to which they are in the journal. */
  upTo: string | undefined;
  /** Those that the model has not been told of, and whether there are more than these. */
  readonly untold = new Set<string>();
  hasMore = false;

  take(entry: Entry): void {
    if ('hasUpdates' in entry) {
      this.untold.clear();
      this.hasMore = false;
    }
    if (entry.type !== 'users_changes') return;
    this.upTo = entry.upTo;
    for (const path of entry.paths) {
      if (this.untold.size < MAX_NAMED) this.untold.add(path);
      else this.hasMore ||= !this.untold.has(path);
    }
    this.hasMore ||= entry.total > entry.paths.length;
  }
}
