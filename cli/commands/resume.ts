import { Mandate } from '../../activities/home/mandate.js';
import { withChanges } from '../../activities/home/terms.js';
import { clearGoal } from '../../worker/client/clear.js';
import { findFolder } from '../../worker/client/find.js';
import { assertResumable, resumeGoal } from '../../worker/client/resume.js';
import { goalIn, localView, readView } from '../../worker/client/status.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { isRunning } from '../../workflows/status.js';
import type { Invocation } from '../invocation.js';
import { callerSettings } from '../settings/caller.js';
import { loadConfig } from '../settings/config.js';
import { fromFlags } from '../settings/parse.js';
import { assertPriced, changesFrom } from '../settings/terms.js';
import { confirm } from '../views/answer.js';
import { capsText } from '../views/parts.js';
import { remark } from '../views/terminal.js';

export async function resume(invocation: Invocation): Promise<void> {
  const { home, cwd, args, options } = invocation;
  const given = changesFrom(fromFlags(options, cwd));
  const folder = await findFolder(invocation, args[0]);
  const { terms } = new Mandate(folder);
  // A model that is new to the goal may have its price in the config.
  const { models } = await loadConfig(home, terms.workspace);
  const changes = { ...given, models: { ...terms.models, ...models } };
  assertPriced(withChanges(terms, changes));
  const startStack = (): Promise<void> =>
    ensureStack(home, { env: process.env, say: remark, workspace: terms.workspace });
  const { state, workerPid } = await readView(home, folder);
  // A clear that was interrupted has left its ending unrecorded.
  const { ending, endedAt } = goalIn(folder);
  if (ending && endedAt === null) await clearGoal(folder);
  if (!ending && isRunning(state) && workerPid === null && Object.keys(given).length === 0) await startStack();
  else {
    await assertResumable(folder, changes);
    const caller = await callerSettings();
    await startStack();
    await resumeGoal(folder, changes, caller);
  }
  const view = localView(folder);
  confirm(view, `Resumed goal ${view.id}, which is now ${view.state}. Caps: ${capsText(view.caps)}.`, options.json);
}
