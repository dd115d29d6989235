import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../activities/home/goal-folder.js';
import type { View } from '../activities/home/view.js';
import type { EntryOf } from '../activities/journal/entries.js';
import { JournalReader } from '../activities/journal/read.js';
import { UserError } from '../activities/system/user-error.js';
import { localView } from '../worker/client/status.js';
import { isRunning } from '../workflows/status.js';
import { consult } from './consult.js';
import { canPrompt } from './prompt.js';
import { openScreen } from './views/screen.js';

const LOOK_MS = 50;

export interface Following {
  json: boolean;
  stop?: AbortSignal;
  /** Lets go while the goal still runs. */
  until?: (view: View) => boolean;
}

/** Shows a goal's rounds as they come, and gives its status once it has ended or needs a person who is not here. */
export async function follow(
  folder: GoalFolder,
  { json, stop = new AbortController().signal, until }: Following,
): Promise<View> {
  const screen = await openScreen(json);
  const journal = new JournalReader(folder.journal);
  try {
    for (;;) {
      // The status first, so that the round that ended the goal is in the journal when that is read.
      const view = localView(folder);
      screen.note(view);
      for await (const round of roundsIn(journal, view)) screen.round(view, round);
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

async function* roundsIn(journal: JournalReader, { kind }: View): AsyncGenerator<EntryOf<'evaluation' | 'turn_end'>> {
  try {
    for await (const entry of journal.entries([kind === 'goal' ? 'evaluation' : 'turn_end'])) {
      if (entry.type === 'evaluation' || entry.type === 'turn_end') yield entry;
    }
  } catch (error) {
    // A damaged journal blocks the goal, and the status says so.
    if (!(error instanceof UserError)) throw error;
  }
}
