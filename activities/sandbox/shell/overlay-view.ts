import { execFile } from 'node:child_process';
import { chmod, mkdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from '../../util/files.js';
import { needsUserNamespace } from './bubblewrap.js';
import { systemProgram } from './sandbox.js';
import type { SandboxPolicy, WorkspaceView } from './types.js';

/**
 * Makes the folders of an overlay, unless an overlay is known not to work. What commands write goes to the disk, so it takes
 * no memory and outlives a restart of the sandbox. Only starting a sandbox tells whether bwrap and the kernel accept it.
 */
export async function makeOverlay(policy: SandboxPolicy, signal: AbortSignal): Promise<WorkspaceView | undefined> {
  const { workspace, folder, sandbox } = policy;
  if (!sandbox || process.platform !== 'linux' || isWithin(workspace, folder)) return undefined;
  if (await holdsMount(workspace)) return undefined;
  if (needsUserNamespace() && (await holdsOthersFiles(policy, signal))) return undefined;

  const [upper, work] = [join(folder, 'upper'), join(folder, 'work')];
  await Promise.all([mkdir(upper), mkdir(work)]);
  // The top of the view takes its mode from the upper folder.
  await chmod(upper, (await stat(workspace)).mode);
  return { kind: 'overlay', path: workspace, upper, work };
}

/** An overlay does not show what is mounted below its source, such as a volume for node_modules. */
async function holdsMount(workspace: string): Promise<boolean> {
  const unescaped = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const lines = (await readFile('/proc/self/mountinfo', 'utf8')).split('\n');
  const points = lines.map((line) => unescaped(line.split(' ')[4] ?? ''));
  return points.some((point) => point !== workspace && isWithin(workspace, point));
}

/**
 * A user namespace knows one user and one group. In an overlay, writing to a file or folder of any other fails with
 * EOVERFLOW. True as well if the search fails.
 */
async function holdsOthersFiles(policy: SandboxPolicy, signal: AbortSignal): Promise<boolean> {
  const isOthers = ['(', '!', '-user', `${process.getuid?.()}`, '-o', '!', '-group', `${process.getgid?.()}`, ')'];
  try {
    const search = [policy.workspace, ...isOthers, '-print', '-quit'];
    const { stdout } = await promisify(execFile)(systemProgram('find', policy), search, { env: {}, cwd: '/', signal });
    return stdout !== '';
  } catch {
    signal.throwIfAborted();
    return true;
  }
}
