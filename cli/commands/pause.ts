import { setTimeout as sleep } from 'node:timers/promises';
import { pauseGoal } from '../../worker/client/control.js';
import { findFolder } from '../../worker/client/find.js';
import { localView } from '../../worker/client/status.js';
import { isRunning } from '../../workflows/status.js';
import type { Invocation } from '../invocation.js';
import { confirm } from '../views/answer.js';
import { resumeHint } from '../views/next-steps.js';

/** Most steps are over by then, and the answer can be the plain "paused". */
const PATIENCE_MS = 500;

export async function pause(invocation: Invocation): Promise<void> {
  const folder = await findFolder(invocation, invocation.args[0]);
  let view = await pauseGoal(folder);
  for (
    const deadline = Date.now() + PATIENCE_MS;
    isRunning(view.state) && Date.now() < deadline;
    view = localView(folder)
  )
    await sleep(20);
  const state = isRunning(view.state) ? 'will pause once its running step is done' : `is ${view.state}`;
  confirm(view, `Goal ${view.id} ${state}. ${resumeHint(view)} continues it.`, invocation.options.json);
}
