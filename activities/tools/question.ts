import type { Outcome } from '../../workflows/state/after-report.js';
import type { Journal } from '../journal/journal.js';

/** Holds the goal until the user answers. Asking again, as after a restart, does not journal the question twice. */
export function putQuestion(journal: Journal, id: string, question: string): Outcome {
  if (journal.state.question?.id !== id) journal.append({ type: 'question', id, question });
  return { kind: 'needs_person', pending: { kind: 'question', id, question } };
}
