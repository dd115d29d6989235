import { spawn } from 'node:child_process';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import { findProgram } from '../../activities/util/programs.js';
import { UserError } from '../../activities/util/user-error.js';
import { findGoal } from '../goals/find.js';
import { goalsAround, projectAround } from '../goals/workspace.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { temporalTarget, usesCluster } from '../../worker/stack/target.js';
import type { Invocation } from '../invocation.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function ui(invocation: Invocation): Promise<void> {
  const { home, cwd, options } = invocation;
  const [id] = invocation.args;
  const goal = id === undefined ? goalsAround(home, cwd)[0] : await findGoal(invocation, id);
  const workspace = projectAround(cwd);
  // A cluster has its own web UI, but only this host's worker can answer the queries on the page of one of its goals.
  if (!usesCluster(home, process.env) || goal instanceof GoalFolder)
    await ensureStack(home, { env: process.env, say: remark, workspace });
  const { uiUrl, namespace } = await temporalTarget(home, process.env);
  if (!uiUrl)
    throw new UserError(
      "The address of this cluster's web UI is not known. Set GOAL_TEMPORAL_UI, such as http://localhost:8080.",
    );

  const url = `${uiUrl}/namespaces/${encodeURIComponent(namespace)}/workflows${goal ? `/${goal.id}` : ''}`;
  if (options.json) return printJson({ url });
  print(url);
  const opener = findProgram(process.platform === 'darwin' ? 'open' : 'xdg-open', process.env.PATH, workspace);
  if (opener && process.stdout.isTTY)
    spawn(opener, [url], { detached: true, stdio: 'ignore' })
      .on('error', () => undefined)
      .unref();
}
