import type { Entry } from '../../activities/journal/entries.js';
import type { Action } from '../../activities/store/actions.js';
import { redefinesDone } from '../../workflows/state/after-action.js';

export interface AskedQuestion {
  question: string;
  /** What the user said, or the change of the goal that made the question needless. Null if there was neither. */
  answer: Action | null;
}

/** Pairs each question of a journal with its answer. */
export class Questions {
  readonly all: AskedQuestion[] = [];

  take(entry: Entry): void {
    if (entry.type === 'question') this.all.push({ question: entry.question, answer: null });
    const last = this.all.at(-1);
    if (entry.type !== 'action' || last?.answer !== null) return;
    if (entry.action.kind === 'say' || redefinesDone(entry.action)) last.answer = entry.action;
  }
}
