import type { Outcome } from '../../workflows/contract.js';
import type { Session } from './session.js';

/** Parks the goal on a question. Asking it again, as after a restart, does not journal it twice. */
export function putQuestion({ memory, journal }: Session, id: string, question: string): Outcome {
  if (memory.question?.id !== id) journal.append({ type: 'question', id, question });
  return { kind: 'needs_person', pending: { kind: 'question', id, question } };
}
