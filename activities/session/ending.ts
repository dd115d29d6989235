import { setTimeout as sleep } from 'node:timers/promises';
import { ended } from '../../workflows/after-grants.js';
import type { Ending, Goal } from '../../workflows/goal.js';
import type { Checkpoints, FileChange } from '../checkpoint/types.js';
import { isOutputName } from '../guard/effects/build-output.js';
import type { GoalFolder } from '../home/goal-folder.js';
import type { Mandate } from '../home/mandate.js';
import type { Journal } from '../journal/journal.js';
import type { Memory } from '../journal/memory.js';
import { checkpointsOf } from './snapshots.js';

/** `clear` must return quickly, so on a large workspace the last checkpoint is left to finish by itself. */
const AFTERMATH_MS = 700;
const LISTED_CHANGES = 200;

/** Anyone who reaches Temporal can tell the workflow of a success. Only the journal can bear it out. */
export function bearsOut(memory: Memory | undefined, mandate: Mandate, { state }: Ending): boolean {
  if (state === 'finished') return Boolean(memory?.turn.loopEnded);
  if (state !== 'met') return true;
  const verdict = memory?.round.last?.verdict;
  const isLatest = verdict?.evaluation.revision === mandate.revision && verdict.evaluation.turn === memory?.turn.number;
  return isLatest && verdict.ruling.outcome === 'met';
}

export async function closeBooks(journal: Journal, mandate: Mandate, ending: Ending): Promise<void> {
  journal.chargeLostRequest();
  journal.recordGrants(mandate.grants);
  journal.append({ type: 'ended', ending });
  await journal.flush();
}

/** Puts the ending on record, once the goal's processes are gone. A full disk does not prevent it. */
export async function recordEnding(
  folder: GoalFolder,
  goal: Goal & { ending: Ending },
  memory: Memory | undefined,
): Promise<Goal> {
  const final = ended({ ...goal, usage: memory?.ledger.usage ?? goal.usage }, goal.ending, Date.now());
  const aftermath = recordAftermath(folder, goal.brief.workspace, memory?.commands.outside ?? []);
  await Promise.race([aftermath.catch(() => undefined), sleep(AFTERMATH_MS, undefined, { ref: false })]);
  folder.end(final);
  return final;
}

async function recordAftermath(folder: GoalFolder, workspace: string, outside: string[]): Promise<void> {
  const checkpoints = checkpointsOf(folder, workspace);
  try {
    const start = await checkpoints.find('start');
    // No command runs before the first checkpoint is in, so without one nothing has changed.
    const files = start ? await changesUpToEnd(checkpoints, start.commit) : [];
    folder.writeAftermath({ changes: { total: files.length, files: files.slice(0, LISTED_CHANGES) }, outside });
  } catch {
    folder.writeAftermath({ changes: null, outside });
  } finally {
    await checkpoints.close();
  }
}

async function changesUpToEnd(checkpoints: Checkpoints, start: string): Promise<FileChange[]> {
  checkpoints.timeline.endAbandonedPeriod();
  const end = (await checkpoints.take('end')).commit;
  const files = await checkpoints.changes(await checkpoints.withoutGoal(start, end), end);
  const listed = new Set(files.map(({ path }) => path));
  const isNews = ({ path }: FileChange): boolean =>
    !listed.has(path) && !path.split('/').some(isOutputName) && !path.endsWith('.log');
  return [...(await checkpoints.ignoredChanges(start, end)).filter(isNews), ...files];
}
