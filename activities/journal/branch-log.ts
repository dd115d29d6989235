import type { Entry } from './entries.js';

/** The branch that the goal works on. Null is a detached HEAD. */
export class BranchLog {
  name: string | null | undefined;
  /** Where the user switched the checkout to, which blocked the goal. */
  switchedTo: string | null | undefined;
  /** The branch that the user resumed the goal on, after being told of the switch. */
  accepted: string | null | undefined;

  take(entry: Entry): void {
    if (entry.type === 'branch') [this.name, this.switchedTo, this.accepted] = [entry.name, undefined, undefined];
    if (entry.type === 'branch_switched') [this.switchedTo, this.accepted] = [entry.to, undefined];
    if (entry.type === 'action' && entry.action.kind === 'resume' && this.switchedTo !== undefined) {
      [this.accepted, this.switchedTo] = [this.switchedTo, undefined];
    }
  }
}
