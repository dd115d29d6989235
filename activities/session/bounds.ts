import type { GoalFolder } from '../home/goal-folder.js';
import type { Environment } from '../home/home.js';
import type { Terms } from '../home/terms.js';
import type { Bounds } from '../shell/types.js';

export function boundsOf(folder: GoalFolder, terms: Terms, env: Environment, shellName = 'shell'): Bounds {
  const { workspace, cwd, passEnv, read, write, network, sandbox } = terms;
  return {
    home: folder.home,
    folder: folder.file(shellName),
    workspace,
    cwd,
    env,
    passEnv,
    read,
    write,
    network,
    sandbox,
  };
}
