import type { Terms } from '../activities/home/terms.js';
import { NO_BUBBLEWRAP, probeSandbox } from '../activities/shell/probe.js';
import { findProgram } from '../activities/system/programs.js';
import { UserError } from '../activities/system/user-error.js';
import { remark } from './views/terminal.js';

/** Refuses a goal that could not run here, and warns of terms that look like a slip. */
export async function preflight(home: string, { workspace, protect, passEnv, sandbox, network }: Terms): Promise<void> {
  for (const pattern of await unmatched(workspace, protect))
    remark(`--protect ${JSON.stringify(pattern)} matches no file. Patterns start at ${workspace}.`, 'yellow');
  for (const name of passEnv.filter((passed) => process.env[passed] === undefined))
    remark(`--env ${name}: this shell exports no such variable, so commands will not have it.`, 'yellow');
  if (!network) assertNetworkCanBeCut(sandbox, workspace);
  if (sandbox) await ensureSandbox(home, workspace);
}

async function unmatched(workspace: string, patterns: readonly string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const { snapshotProtected } = await import('../activities/tampering/protect.js');
  const snapshots = await Promise.all(patterns.map((pattern) => snapshotProtected(workspace, [pattern])));
  return patterns.filter((_, at) => Object.keys(snapshots[at] ?? {}).length === 0);
}

function assertNetworkCanBeCut(sandbox: boolean, workspace: string): void {
  if (!sandbox) throw new UserError('Only the sandbox can cut the network. Drop --no-sandbox or --no-network.');
  if (process.platform === 'linux' && !findProgram('nsenter', `${process.env.PATH}:/usr/bin:/bin`, workspace))
    throw new UserError('--no-network needs nsenter. Install the package `util-linux`.');
}

async function ensureSandbox(home: string, workspace: string): Promise<void> {
  let obstacle = await probeSandbox(home, process.env, workspace);
  if (obstacle === NO_BUBBLEWRAP) {
    const { installBubblewrap } = await import('../worker/stack/binaries.js');
    if (await installBubblewrap(home, { env: process.env, say: remark, workspace }))
      obstacle = await probeSandbox(home, process.env, workspace);
  }
  if (obstacle)
    throw new UserError(
      `No sandbox can be had: ${obstacle}\nOr pass --no-sandbox, to run commands unconfined; the guard stays.`,
    );
}
