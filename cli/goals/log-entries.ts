import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '../../activities/journal/entries.js';
import { JournalReader } from '../../activities/journal/read.js';
import { redactFields } from '../../activities/sandbox/secrets/redact.js';
import { readActions } from '../../activities/store/actions.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import { attempt } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import type { Goal } from '../../workflows/state/goal.js';
import { goalIn } from './status.js';

const LOOK_MS = 100;

interface Selection {
  follow: boolean;
  turn: number | undefined;
  isWanted: (entry: Entry) => boolean;
}

/**
 * A goal's entries as people may see them, in flat memory. A turn lasts until the next one opens, and turn 0 is what
 * comes before the first. Redacting is most of the cost, so `isWanted` is asked before it.
 */
export async function* logEntries(folder: GoalFolder, { follow, turn, isWanted }: Selection): AsyncGenerator<Entry> {
  const redact = strictly(redactorFor(folder));
  let current = 0;
  for await (const entry of allEntries(folder, follow)) {
    if (entry.type === 'message') current = entry.turn ?? current;
    if (turn !== undefined && current > turn) return;
    if ((turn === undefined || current === turn) && isWanted(entry)) yield redactFields(asShown(entry), redact);
  }
}

/** With `follow`, a turn that is still to come will do. */
export async function assertHasTurn(folder: GoalFolder, turn: number, follow: boolean): Promise<void> {
  const isActive = goalIn(folder).endedAt === null;
  if (turn === 0 || (follow && isActive)) return;
  let last = 0;
  for await (const entry of new JournalReader(folder.journal).entries(['message'])) {
    if (entry.type === 'message') last = entry.turn ?? last;
    if (last >= turn) return;
  }
  const orWait = isActive ? ', or add --follow to wait for it' : '';
  throw new UserError(`There is no turn ${turn}. Give --turn a number from 0 to ${last}${orWait}.`);
}

async function* allEntries(folder: GoalFolder, follow: boolean): AsyncGenerator<Entry> {
  const journal = new JournalReader(folder.journal);
  let [actionsRead, hasEnding] = [0, false];
  for (; ; await sleep(LOOK_MS)) {
    // Read before the journal, which gets the ending first. A journal is worth showing even if the state is damaged.
    const goal = follow ? goalIn(folder) : attempt(() => goalIn(folder));
    for await (const entry of journal.entries()) {
      if (entry.type === 'action') actionsRead = entry.action.number;
      if (entry.type === 'action' && entry.action.kind === 'resume') hasEnding = false;
      if (entry.type === 'ended') hasEnding = true;
      yield entry;
    }
    if (goal && !hasEnding && actionsRead <= goal.actionsRead) yield* unwrittenEnding(folder, goal, actionsRead);
    if (!follow || goal?.endedAt !== null) return;
  }
}

/** Only the worker writes the journal, so it lacks the ending of a goal that was cleared while no worker ran. */
function* unwrittenEnding(folder: GoalFolder, { ending, endedAt }: Goal, actionsRead: number): Generator<Entry> {
  if (!ending || endedAt === null) return;
  const action = readActions(folder.path, actionsRead).findLast(({ kind }) => kind === 'clear' || kind === 'replace');
  if (action) yield { type: 'action', action, at: action.at };
  yield { type: 'ended', ending, at: endedAt };
}

function asShown(entry: Entry): Entry {
  if (entry.type !== 'reply') return entry;
  const { shown, ...reply } = entry;
  return { ...reply, content: shown ?? reply.content };
}
