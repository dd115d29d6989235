import type { Entry, EntryOf } from './entries.js';

/** Where the work stands. */
export class TurnLog {
  number = 0;
  /** Turns opened, counted here because `number` is whatever Temporal said. */
  opened = 0;
  steps = 0;
  waited = false;
  ended: EntryOf<'turn_end'>['why'] | undefined;
  loopEnded: string | null = null;
  /** The call that has started and has no result. */
  started: EntryOf<'call'> | undefined;
  /** The approval that was last asked for, until its call starts or is refused. */
  asked: EntryOf<'approval'> | undefined;
  approvals = 0;
  cwd: string | undefined;

  take(entry: Entry): void {
    switch (entry.type) {
      case 'message':
        if (entry.turn !== undefined && entry.turn !== this.number) this.open(entry.turn);
        return;
      case 'reply':
        if (entry.role === 'work' && entry.fate !== 'summary') this.steps++;
        return;
      case 'approval':
        this.asked = entry;
        this.approvals++;
        return;
      case 'call':
        this.started = entry;
        this.asked = undefined;
        if (entry.tool === 'wait') this.waited = true;
        return;
      case 'result':
      case 'check':
        this.started = this.asked = undefined;
        if (entry.type === 'result') this.cwd = entry.ran?.cwd ?? this.cwd;
        return;
      case 'loop_end':
        this.loopEnded = entry.reason;
        return;
      case 'turn_end':
        this.ended = entry.why;
        return;
      default:
    }
  }

  private open(number: number): void {
    Object.assign(this, {
      number,
      opened: this.opened + 1,
      steps: 0,
      waited: false,
      ended: undefined,
      loopEnded: null,
    });
  }
}
