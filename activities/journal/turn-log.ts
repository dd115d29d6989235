import type { Approval } from '../../workflows/state/goal.js';
import type { Entry, EntryOf } from './entries.js';

/** Where the work stands. */
export class TurnLog {
  number = 0;
  steps = 0;
  waited = false;
  ended: EntryOf<'turn_end'>['why'] | undefined;
  /** The model's closing message. */
  summary: string | undefined;
  loopEnded: string | null = null;
  /** The model's call that has started and has no result. After an amendment, checks can run meanwhile. */
  started: EntryOf<'call'> | undefined;
  /** The approval that the user is being asked for. */
  asked: EntryOf<'approval'> | undefined;
  approvals = 0;
  /** Where the model's next command starts. */
  cwd = '';
  private readonly unspent = new Map<string, Approval>();

  /** The approval that was asked for this call, until the call starts or is refused. */
  askedFor(call: string): Approval | undefined {
    return this.unspent.get(call);
  }

  take(entry: Entry): void {
    switch (entry.type) {
      case 'action':
        if (entry.action.kind === 'start') this.cwd = entry.action.settings.cwd;
        return;
      case 'message':
        if (entry.turn !== undefined && entry.turn !== this.number) this.open(entry.turn);
        return;
      case 'reply':
        if (entry.role === 'work' && entry.stop !== 'summary') this.steps++;
        return;
      case 'approval':
        this.asked = entry;
        this.approvals++;
        this.unspent.set(entry.call, entry.approval);
        return;
      case 'call':
        this.spend(entry.id);
        if (entry.role === 'work') this.started = entry;
        if (entry.tool === 'wait') this.waited = true;
        return;
      case 'result':
        if (entry.role !== 'work') return;
        this.spend(entry.id);
        this.started = undefined;
        this.cwd = entry.ran?.cwd ?? this.cwd;
        return;
      case 'check':
        // A denied approval never gets a `call` entry, so it is removed here.
        for (const [call, { command }] of this.unspent) if (command === entry.result.command) this.spend(call);
        return;
      case 'loop_end':
        this.loopEnded = entry.reason;
        return;
      case 'turn_end':
        [this.ended, this.summary] = [entry.why, entry.summary];
        return;
      default:
    }
  }

  /** The turn goes on, even if the model had ended it. */
  reopen(): void {
    Object.assign(this, { steps: 0, ended: undefined, loopEnded: null });
  }

  private spend(call: string): void {
    this.unspent.delete(call);
    this.asked = undefined;
  }

  private open(number: number): void {
    Object.assign(this, { number, steps: 0, waited: false, ended: undefined, loopEnded: null });
  }
}
