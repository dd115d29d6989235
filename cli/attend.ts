import type { GoalFolder } from '../activities/home/goal-folder.js';
import type { View } from '../activities/home/view.js';
import { clearGoal, WORKER_IS_SILENT } from '../worker/client/clear.js';
import { goalIn, localView } from '../worker/client/status.js';
import { hasEnded, isRunning } from '../workflows/status.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { follow, stopOnSignal } from './follow.js';
import { conclude, printNextSteps } from './views/answer.js';
import { shortId } from './views/parts.js';
import { remark } from './views/terminal.js';

/** Follows a goal, which `stop` clears. Gives the exit code. */
export async function waitForGoal(folder: GoalFolder, json: boolean, stop: AbortSignal): Promise<number> {
  const hint = 'Ctrl-C clears the goal. Closing the terminal leaves it running.';
  const view = await follow(folder, { json, stop, hint });
  if (stop.aborted && goalIn(folder).endedAt === null && !(await clearGoal(folder))) remark(WORKER_IS_SILENT);
  conclude(stop.aborted ? localView(folder) : view, json);
  return stop.aborted ? (stop.reason as number) : exitCodeOf(view.state);
}

/** Follows a goal, which goes on whatever becomes of this process. Gives the exit code. */
export async function watchGoal(folder: GoalFolder, json: boolean, until?: (view: View) => boolean): Promise<number> {
  const stop = stopOnSignal();
  const view = await follow(folder, { json, stop, until, hint: 'Ctrl-C stops watching. The goal goes on.' });
  if (stop.aborted && !hasEnded(view.state)) {
    remark(`Stopped watching. The goal goes on: \`goal clear ${shortId(view.id)}\` ends it.`);
    return stop.reason as number;
  }
  if (isRunning(view.state)) {
    printNextSteps(view);
    return EXIT.ok;
  }
  conclude(view, json);
  return exitCodeOf(view.state);
}
