import { clearGoal } from '../goals/clear.js';
import { findFolder } from '../goals/find.js';
import { resumeGoal, startStackFor } from '../goals/resume.js';
import { goalIn, localStatus, readStatus } from '../goals/status.js';
import { hasEnded, isRunning, STATE_PHRASES } from '../../workflows/state/status.js';
import type { Invocation } from '../invocation.js';
import { fromFlags } from '../settings/parse.js';
import { changesFrom } from '../settings/resolve.js';
import { confirm } from '../views/answer.js';
import { capsText } from '../views/parts.js';

export async function resume(invocation: Invocation): Promise<void> {
  const { home, cwd, args, options } = invocation;
  const asked = changesFrom(fromFlags(options, cwd));
  const folder = await findFolder(invocation, args[0]);
  const { state, workerPid } = await readStatus(home, folder);
  // After a clear that was interrupted, or a Terminate with no worker alive, the ending is not yet stored.
  const { ending, endedAt } = goalIn(folder);
  if ((ending || hasEnded(state)) && endedAt === null) await clearGoal(folder);
  if (!ending && isRunning(state) && workerPid === null && Object.keys(asked).length === 0) await startStackFor(folder);
  else await resumeGoal(folder, { asked });
  const status = localStatus(folder);
  confirm(
    status,
    `Resumed goal ${status.id}, which ${STATE_PHRASES[status.state]}. Caps: ${capsText(status.caps)}.`,
    options.json,
  );
}
