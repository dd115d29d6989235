// A goal's own git worktree. The goal has written its files, so whatever git does with them is done in the sandbox.
import { oneLine } from '../../workflows/words.js';
import type { Environment } from '../util/environment.js';
import { isWithin } from '../util/files.js';
import { uncommittedPaths } from '../util/workspace-git.js';
import { readSettings } from './actions.js';
import type { GoalFolder } from './goal-folder.js';
import { sandboxPolicyOf } from './sandbox-policy.js';

const GIT_TIMEOUT_MS = 10 * 60_000;

/** For the start of a script: git runs no hook, takes paths as they are, and commits even if the user has set no name. */
export const PLAIN_GIT = `git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= -c gc.auto=0 --literal-pathspecs "$@"; }
git var GIT_COMMITTER_IDENT >/dev/null 2>&1 ||
  export GIT_AUTHOR_NAME=goal GIT_AUTHOR_EMAIL=goal@localhost GIT_COMMITTER_NAME=goal GIT_COMMITTER_EMAIL=goal@localhost
`;

/** Runs a script at the top of the worktree, in a sandbox of its own. Gives the end of its output if it fails. */
export async function runGitScript(folder: GoalFolder, env: Environment, script: string): Promise<string | undefined> {
  const { openShell } = await import('../sandbox/shell/shell.js');
  const policy = sandboxPolicyOf(folder, readSettings(folder.path), env, 'shell-git');
  const shell = openShell(policy);
  try {
    const { exitCode, output } = await shell.run({
      command: PLAIN_GIT + script,
      by: 'check',
      cwd: policy.workspace,
      outside: false,
      timeoutMs: GIT_TIMEOUT_MS,
      signal: new AbortController().signal,
    });
    return exitCode === 0 ? undefined : oneLine(output.slice(-300), 300) || `git exited with ${exitCode}`;
  } finally {
    await shell.close();
  }
}

/** The goal's or the user's changes there that are in no commit. Undefined if git cannot tell. */
export async function uncommittedWork(folder: GoalFolder, workspace: string): Promise<string[] | undefined> {
  const { copied, madeBySetup } = folder.readWorktree();
  const isWork = (path: string): boolean => ![...copied, ...madeBySetup].some((other) => isWithin(other, path));
  return (await uncommittedPaths(workspace))?.filter(isWork);
}
