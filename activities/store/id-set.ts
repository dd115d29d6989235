import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isGoalId } from './goal-folder.js';

/** A set of goals that outlives processes: one empty file each. */
export class IdSet {
  readonly path: string;

  /**
   * `active` goals may have a workflow. Those in the `inbox` have actions that their workflow has not been told of.
   * `pruned` goals are deleted, but may still have a history in Temporal.
   */
  constructor(home: string, name: 'active' | 'inbox' | 'pruned') {
    this.path = join(home, name);
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  ids(): string[] {
    return readdirSync(this.path).filter(isGoalId);
  }

  add(id: string): void {
    writeFileSync(join(this.path, id), '');
  }

  delete(id: string): void {
    rmSync(join(this.path, id), { force: true });
  }
}
