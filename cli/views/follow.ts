import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import type { Entry } from '../../activities/journal/entries.js';
import { JournalReader } from '../../activities/journal/read.js';
import { UserError } from '../../activities/util/user-error.js';
import { localStatus } from '../goals/status.js';
import { isRunning } from '../../workflows/state/status.js';
import { askUser } from './ask.js';
import { exitCodeAfter } from '../exit-codes.js';
import { canPrompt } from './prompt.js';
import { openScreen } from './screen.js';

const LOOK_MS = 50;

interface Following {
  json: boolean;
  stop: AbortSignal;
  /** What Ctrl-C would do. */
  hint: string;
  /** Stops following when this is true, even though the goal still runs. */
  until?: (status: FullStatus) => boolean;
}

/** Shows a goal's turns as they come, and gives its status once it has ended or needs a person who is not here. */
export async function follow(folder: GoalFolder, { json, stop, hint, until }: Following): Promise<FullStatus> {
  const screen = await openScreen(json, hint);
  const journal = new JournalReader(folder.journal);
  try {
    for (;;) {
      // The status is read first, so that the journal already has the turn that ended the goal.
      const status = localStatus(folder);
      for await (const entry of milestonesIn(journal, status)) screen.record(status, entry);
      if (stop.aborted || until?.(status)) return status;
      if (isRunning(status.state)) {
        screen.draw(status);
        await sleep(LOOK_MS);
        continue;
      }
      screen.clear();
      const canAsk = status.state.startsWith('needs_') && !json && canPrompt();
      if (!canAsk || !(await askUser(folder, status, stop))) return status;
    }
  } finally {
    screen.clear();
  }
}

/** Aborts with the exit code. SIGHUP is left alone: closing the terminal never stops a goal. */
export function stopOnSignal(): AbortSignal {
  const stopper = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => stopper.abort(exitCodeAfter(signal)));
  return stopper.signal;
}

/** From the journal, so that the same lines are shown however late the goal is looked at. */
async function* milestonesIn(journal: JournalReader, { kind }: FullStatus): AsyncGenerator<Entry> {
  try {
    yield* journal.entries(kind === 'goal' ? ['outcome', 'evaluation'] : ['turn_end']);
  } catch (error) {
    // A damaged journal blocks the goal, and the status says so.
    if (!(error instanceof UserError)) throw error;
  }
}
