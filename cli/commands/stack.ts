import { UserError } from '../../activities/util/user-error.js';
import { projectAround } from '../goals/workspace.js';
import { installService, uninstallService } from '../../worker/stack/service.js';
import { describeStack, ensureStack, runWorkerInForeground, stopStack } from '../../worker/stack/stack.js';
import { taskQueueOf } from '../../worker/stack/task-queue.js';
import type { Invocation } from '../invocation.js';
import { hanging, print, printJson, remark, rows } from '../views/terminal.js';

export async function up({ home, cwd, options }: Invocation): Promise<void> {
  await ensureStack(home, { env: process.env, say: remark, workspace: projectAround(cwd) }, { stays: true });
  const stack = describeStack(home);
  if (options.json) return printJson({ ...stack, taskQueue: await taskQueueOf(home) });
  print(
    rows(
      ['Worker', `running, as process ${stack.workerPid}`],
      ['Temporal', stack.address],
      ['Web UI', stack.uiUrl],
      ['Logs', stack.logs],
    ),
  );
}

export async function down({ home, options }: Invocation): Promise<void> {
  const stopped = await stopStack(home);
  if (options.json) printJson({ stopped });
  else print(stopped ? 'Stopped. Goals are kept, and go on after `goal up`.' : 'Nothing was running.');
}

export function worker({ home, cwd }: Invocation): Promise<number> {
  return runWorkerInForeground(home, { env: process.env, say: remark, workspace: projectAround(cwd) });
}

export async function service({ home, args: [action], options }: Invocation): Promise<void> {
  if (action !== 'install' && action !== 'uninstall')
    throw new UserError('Say `goal service install` or `goal service uninstall`.');
  const lines = await (action === 'install' ? installService : uninstallService)(home, process.env);
  if (options.json) printJson({ installed: action === 'install', notes: lines });
  else print(hanging('', 0, lines.join('\n')));
}
