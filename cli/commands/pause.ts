import { setTimeout as sleep } from 'node:timers/promises';
import { pauseGoal } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import { localStatus } from '../goals/status.js';
import { isRunning, STATE_PHRASES } from '../../workflows/state/status.js';
import type { Invocation } from '../invocation.js';
import { confirm } from '../views/answer.js';
import { resumeHint } from '../views/next-steps.js';

/** Most steps end within this time, so the answer can usually be just "paused". */
const PATIENCE_MS = 500;

export async function pause(invocation: Invocation): Promise<void> {
  const folder = await findFolder(invocation, invocation.args[0]);
  let status = await pauseGoal(folder);
  for (
    const deadline = Date.now() + PATIENCE_MS;
    isRunning(status.state) && Date.now() < deadline;
    status = localStatus(folder)
  )
    await sleep(20);
  const state = isRunning(status.state) ? 'will pause once its running step is done' : STATE_PHRASES[status.state];
  confirm(status, `Goal ${status.id} ${state}. ${resumeHint(status)} continues it.`, invocation.options.json);
}
