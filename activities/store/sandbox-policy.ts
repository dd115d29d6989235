import type { GoalFolder } from './goal-folder.js';
import type { Environment } from '../util/environment.js';
import { movedEnvironment } from '../util/moved-environment.js';
import type { Settings } from './settings.js';
import type { SandboxPolicy } from '../sandbox/shell/types.js';

export function sandboxPolicyOf(
  folder: GoalFolder,
  settings: Settings,
  env: Environment,
  shellName = 'shell',
): SandboxPolicy {
  const { workspace, cwd, passEnv, read, write, network, sandbox, maxMemory, maxTmp } = settings;
  const checkout = settings.worktree?.checkout;
  return {
    home: folder.home,
    folder: folder.file(shellName),
    workspace,
    checkout,
    cwd,
    env: checkout === undefined ? env : movedEnvironment(env, checkout, workspace),
    passEnv,
    read,
    write,
    network,
    sandbox,
    maxMemory,
    maxTmp,
  };
}
