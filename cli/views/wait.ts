import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { shortId } from '../../workflows/words.js';
import { clearGoal, WORKER_IS_SILENT } from '../goals/clear.js';
import { goalIn, localStatus } from '../goals/status.js';
import { hasEnded, isRunning } from '../../workflows/state/status.js';
import { EXIT, exitCodeOf } from '../exit-codes.js';
import { follow, stopOnSignal } from './follow.js';
import { conclude, printNextSteps } from './answer.js';
import { remark } from './terminal.js';

/** Long enough for a key, a login or a model to be refused. A reply can take minutes. */
const FIRST_REQUEST_MS = 3000;

/** Follows a goal, which `stop` clears. Gives the exit code. */
export async function waitForGoal(folder: GoalFolder, json: boolean, stop: AbortSignal): Promise<number> {
  const hint = 'Ctrl-C clears the goal. Closing the terminal leaves it running.';
  const status = await follow(folder, { json, stop, hint });
  if (stop.aborted && goalIn(folder).endedAt === null && !(await clearGoal(folder))) remark(WORKER_IS_SILENT);
  conclude(stop.aborted ? localStatus(folder) : status, json);
  return stop.aborted ? (stop.reason as number) : exitCodeOf(status.state);
}

/** Follows a goal, which goes on whatever becomes of this process. Gives the exit code. */
export async function watchGoal(
  folder: GoalFolder,
  json: boolean,
  until?: (status: FullStatus) => boolean,
): Promise<number> {
  const stop = stopOnSignal();
  const status = await follow(folder, { json, stop, until, hint: 'Ctrl-C stops watching. The goal goes on.' });
  if (stop.aborted && !hasEnded(status.state)) {
    remark(`Stopped watching. The goal goes on: \`goal clear ${shortId(status.id)}\` ends it.`);
    return stop.reason as number;
  }
  if (isRunning(status.state)) {
    printNextSteps(status);
    return EXIT.ok;
  }
  conclude(status, json);
  return exitCodeOf(status.state);
}

/** Follows a new goal until the user can walk away: it is prepared, and the working model has not been refused. */
export function watchStart(folder: GoalFolder): Promise<number> {
  let preparedAt: number | undefined;
  return watchGoal(folder, false, ({ prepared, usage, waiting, asOf }) => {
    if (!prepared || waiting?.cause === 'provider') return false;
    preparedAt ??= asOf;
    return usage.work.outputTokens > 0 || asOf - preparedAt > FIRST_REQUEST_MS;
  });
}
