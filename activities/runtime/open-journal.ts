import type { Usage } from '../../workflows/state/goal.js';
import type { GoalFolder } from '../store/goal-folder.js';
import { Journal } from '../journal/journal.js';
import { JournalState } from '../journal/state.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { UserError } from '../util/user-error.js';

/** Refuses a journal that was deleted or cut short, since the goal's spend would then start again from less. */
export async function openJournal(folder: GoalFolder, redact: Redact): Promise<Journal> {
  const reported = folder.readPublished()?.usage;
  const journal = await Journal.open(folder.journal, redact, new JournalState(folder.id));
  if (!reported || requestsIn(journal.state.usage) >= requestsIn(reported)) return journal;
  await journal.close();
  throw new UserError(
    `The journal ${folder.journal} lacks requests that the goal has paid for. Put back the whole file and run ` +
      '`goal resume`, or start a new goal: the work in the workspace is intact.',
  );
}

function requestsIn({ work, evaluator, audit }: Usage): number {
  return work.requests + evaluator.requests + audit.requests;
}
