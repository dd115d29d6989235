import type { Usage } from '../../workflows/goal.js';
import type { GoalFolder } from '../home/goal-folder.js';
import { Journal } from '../journal/journal.js';
import { UserError } from '../system/user-error.js';

/** Refuses a journal that was deleted or cut short: with its books, the spend would start again from less. */
export async function openJournal(folder: GoalFolder): Promise<Journal> {
  const reported = folder.readGoal()?.usage;
  const journal = await Journal.open(folder.journal, folder.redactor());
  if (!reported || requestsIn(journal.memory.ledger.usage) >= requestsIn(reported)) return journal;
  await journal.close();
  throw new UserError(
    `The journal ${folder.journal} lacks requests that the goal has paid for. Put back the whole file and run ` +
      '`goal resume`, or start a new goal: the work in the workspace is intact.',
  );
}

function requestsIn({ work, evaluator }: Usage): number {
  return work.requests + evaluator.requests;
}
