import { readSettings } from '../../activities/store/actions.js';
import { withChanges } from '../../workflows/state/after-action.js';
import { clearGoal } from '../goals/clear.js';
import { findFolder } from '../goals/find.js';
import { assertResumable, resumeGoal } from '../goals/resume.js';
import { goalIn, localStatus, readStatus } from '../goals/status.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { hasEnded, isRunning } from '../../workflows/state/status.js';
import type { Invocation } from '../invocation.js';
import { currentCaller } from '../settings/caller.js';
import { loadConfig } from '../settings/config.js';
import { withServerSecrets } from '../settings/mcp/choose.js';
import { fromFlags } from '../settings/parse.js';
import { assertPriced, changesFrom } from '../settings/resolve.js';
import { confirm } from '../views/answer.js';
import { capsText } from '../views/parts.js';
import { remark } from '../views/terminal.js';

export async function resume(invocation: Invocation): Promise<void> {
  const { home, cwd, args, options } = invocation;
  const given = changesFrom(fromFlags(options, cwd));
  const folder = await findFolder(invocation, args[0]);
  const settings = readSettings(folder.path);
  // A model that is new to the goal may have its price in the config.
  const { models } = await loadConfig(home, settings.workspace);
  const changes = { ...given, models: { ...settings.models, ...models } };
  assertPriced(withChanges(settings, changes));
  const startStack = (): Promise<void> =>
    ensureStack(home, { env: process.env, say: remark, workspace: settings.workspace });
  const { state, workerPid } = await readStatus(home, folder);
  // After a clear that was interrupted, or a Terminate with no worker alive, the ending is not yet stored.
  const { ending, endedAt } = goalIn(folder);
  if ((ending || hasEnded(state)) && endedAt === null) await clearGoal(folder);
  if (!ending && isRunning(state) && workerPid === null && Object.keys(given).length === 0) await startStack();
  else {
    await assertResumable(folder, changes);
    const caller = await currentCaller();
    await startStack();
    await resumeGoal(folder, changes, await withServerSecrets(caller, folder));
  }
  const status = localStatus(folder);
  confirm(
    status,
    `Resumed goal ${status.id}, which is now ${status.state}. Caps: ${capsText(status.caps)}.`,
    options.json,
  );
}
