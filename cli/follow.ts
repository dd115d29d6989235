import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../activities/home/goal-folder.js';
import type { View } from '../activities/home/view.js';
import type { Entry } from '../activities/journal/entries.js';
import { JournalReader } from '../activities/journal/read.js';
import { UserError } from '../activities/system/user-error.js';
import { localView } from '../worker/client/status.js';
import { isRunning } from '../workflows/status.js';
import { consult } from './consult.js';
import { exitCodeAfter } from './exit-codes.js';
import { canPrompt } from './prompt.js';
import { openScreen } from './views/screen.js';

const LOOK_MS = 50;

export interface Following {
  json: boolean;
  stop: AbortSignal;
  /** What Ctrl-C would do. */
  hint: string;
  /** Lets go while the goal still runs. */
  until?: (view: View) => boolean;
}

/** Shows a goal's rounds as they come, and gives its status once it has ended or needs a person who is not here. */
export async function follow(folder: GoalFolder, { json, stop, hint, until }: Following): Promise<View> {
  const screen = await openScreen(json, hint);
  const journal = new JournalReader(folder.journal);
  try {
    for (;;) {
      // The status first, so that the round that ended the goal is in the journal when that is read.
      const view = localView(folder);
      for await (const entry of milestonesIn(journal, view)) screen.record(view, entry);
      if (stop.aborted || until?.(view)) return view;
      if (isRunning(view.state)) {
        screen.draw(view);
        await sleep(LOOK_MS);
        continue;
      }
      screen.clear();
      const canConsult = view.state.startsWith('needs_') && !json && canPrompt();
      if (!canConsult || !(await consult(folder, view, stop))) return view;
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
async function* milestonesIn(journal: JournalReader, { kind }: View): AsyncGenerator<Entry> {
  try {
    yield* journal.entries(kind === 'goal' ? ['outcome', 'evaluation'] : ['turn_end']);
  } catch (error) {
    // A damaged journal blocks the goal, and the status says so.
    if (!(error instanceof UserError)) throw error;
  }
}
