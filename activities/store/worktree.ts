// A goal's own git worktree. The goal has written its files, so whatever git does with them is done in the sandbox.
import { mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname } from 'node:path';
import { execa } from 'execa';
import type { Worktree } from '../../workflows/state/goal.js';
import { oneLine } from '../../workflows/words.js';
import type { Checkpoints } from '../checkpoint/types.js';
import type { Environment } from '../util/environment.js';
import { errorMessage, isWithin } from '../util/files.js';
import { findProgram } from '../util/programs.js';
import { removeTree } from '../util/remove-tree.js';
import { commitAt, uncommittedPaths } from '../util/workspace-git.js';
import { readSettings } from './actions.js';
import { checkpointsOf } from './checkpoints.js';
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

export async function addWorktree(
  checkout: string,
  workspace: string,
  branch: string,
  ...flags: string[]
): Promise<void> {
  mkdirSync(dirname(workspace), { recursive: true });
  await changeRepository(checkout, 'worktree', 'add', '--quiet', ...flags, workspace, branch);
}

/** Makes a deleted worktree again, with the files of its branch or with those that its checkpoints last saw. */
export async function remakeWorktree(
  folder: GoalFolder,
  workspace: string,
  { checkout, branch, base }: Worktree,
  env: Environment,
  from: 'branch' | 'last seen',
): Promise<undefined> {
  try {
    await removeWorktreeFiles(checkout, workspace);
    if (!(await commitAt(checkout, `refs/heads/${branch}`)))
      await changeRepository(checkout, 'branch', '--', branch, folder.readWorktree().commit ?? base);
    await addWorktree(checkout, workspace, branch, '--no-checkout');
    const isRestored = from === 'last seen' && (await restoreLastSeen(checkpointsOf(folder, workspace)));
    const failure = await runGitScript(folder, env, `git reset --quiet ${isRestored ? '--mixed' : '--hard'}`);
    if (failure) throw new Error(failure);
  } catch (error) {
    await removeWorktreeFiles(checkout, workspace);
    throw new Error(`its worktree was deleted, and could not be made again (${errorMessage(error)})`);
  }
}

async function restoreLastSeen(store: Checkpoints): Promise<boolean> {
  try {
    if (!(await store.find('start'))) return false;
    await store.nameLastScan('last-seen');
    await store.restore({ checkpoint: 'last-seen' }, 'all');
    return true;
  } finally {
    await store.close();
  }
}

/** The branch stays. The files go first, since git would give up on a folder that it no longer recognises. */
export async function removeWorktreeFiles(checkout: string, workspace: string): Promise<void> {
  await removeTree(workspace);
  await changeRepository(checkout, 'worktree', 'remove', '--force', workspace).catch(() => undefined);
}

/** Runs git outside the sandbox, so only for what reads no file that a goal has written. */
export async function changeRepository(checkout: string, ...args: string[]): Promise<void> {
  const program = findProgram('git', process.env.PATH, checkout);
  if (!program) throw new Error('git is not installed');
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const settings = ['-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor='];
  const { failed, stderr, shortMessage } = await execa(program, [...settings, ...args], {
    cwd: checkout,
    env,
    stdin: 'ignore',
    reject: false,
  });
  if (failed)
    throw new Error(
      (stderr || (shortMessage ?? ''))
        .replace(/^hint:.*/gm, '')
        .replace(/^(fatal|error): /gm, '')
        .trim(),
    );
}
