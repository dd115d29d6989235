import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import { errorMessage } from '../../util/files.js';
import { isFolder } from '../../util/inspect.js';
import { UserError } from '../../util/user-error.js';
import { makeCopy } from './copy-view.js';
import { makeOverlay } from './overlay-view.js';
import { systemProgram } from './sandbox.js';
import { openShell, workspaceGone } from './shell.js';
import type { SandboxPolicy, Shell } from './types.js';

export type ThrowawayShell = Pick<Shell, 'run' | 'pipe' | 'present' | 'close' | 'layout'> & { workspace: string };

const TRIAL_TIMEOUT_MS = 30_000;

/**
 * A shell whose commands work in a view of the workspace, at the path `workspace`. All that they write there is lost
 * when it closes. `policy.folder` must be for this shell alone: it is deleted on opening and on closing.
 */
export async function openThrowawayShell(policy: SandboxPolicy, signal: AbortSignal): Promise<ThrowawayShell> {
  signal.throwIfAborted();
  if (!isFolder(policy.workspace)) throw workspaceGone(policy);
  let shell: ThrowawayShell;
  try {
    shell = (await openOnOverlay(policy, signal)) ?? (await openOnCopy(policy, signal));
  } catch (error) {
    await removeFolder(policy);
    throw error;
  }

  // Two sandboxes must not mount one overlay at the same time, so all commands take turns in the held one.
  let queue: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(task: () => Promise<T>): Promise<T> => {
    const result = queue.then(task);
    queue = result.catch(() => {});
    return result;
  };
  return {
    workspace: shell.workspace,
    layout: shell.layout,
    async run(command) {
      if (command.outside) throw new Error('A throwaway shell runs nothing outside the sandbox');
      return inTurn(() => shell.run({ ...command, by: 'model' }));
    },
    present: (text) => shell.present(text),
    pipe: (program) => inTurn(() => shell.pipe(program)),
    async close() {
      await shell.close();
      await removeFolder(policy);
    },
  };
}

/** Undefined if an overlay does not work here. */
async function openOnOverlay(policy: SandboxPolicy, signal: AbortSignal): Promise<ThrowawayShell | undefined> {
  await emptyFolder(policy);
  const view = await makeOverlay(policy, signal);
  if (!view) return undefined;
  const shell = openShell(policy, view);
  // The kernel mounts an overlay read-only if it cannot use the work folder.
  const trial = await shell
    .run({ command: '[ -w . ]', by: 'model', cwd: view.path, outside: false, timeoutMs: TRIAL_TIMEOUT_MS, signal })
    .catch(() => undefined);
  if (trial?.exitCode === 0) return { ...shell, workspace: view.path };
  await shell.close();
  signal.throwIfAborted();
  return undefined;
}

async function openOnCopy(policy: SandboxPolicy, signal: AbortSignal): Promise<ThrowawayShell> {
  await emptyFolder(policy);
  const view = await makeCopy(policy, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new UserError(
      `The workspace could not be copied to ${policy.folder}: ${errorMessage(error)}. Make sure that there is room for it.`,
    );
  });
  return { ...openShell(policy, view), workspace: view.path };
}

async function emptyFolder(policy: SandboxPolicy): Promise<void> {
  await removeFolder(policy);
  await mkdir(policy.folder, { recursive: true, mode: 0o700 });
}

/** Node's own `rm` starts on every file at once, which would hold up the file calls of all other goals. */
async function removeFolder(policy: SandboxPolicy): Promise<void> {
  const { folder } = policy;
  if (!isFolder(folder)) return;
  const run = (name: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(systemProgram(name, policy), args, { env: {}, cwd: '/' });
  const unlock = ['-exec', systemProgram('chmod', policy), 'u+rwx', '{}', ';'];
  // Whatever this fails on, `rm` reports.
  await run('find', folder, '-type', 'd', '!', '-perm', '-700', ...unlock).catch(() => {});
  await run('rm', '-rf', folder);
}
