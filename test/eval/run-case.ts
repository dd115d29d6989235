import { rmSync } from 'node:fs';
import { jsonOf } from '../support/command.js';
import { text, turns } from '../support/model/index.js';
import type { Status } from '../support/scenario.js';
import type { Stack } from '../support/stack.js';
import type { Case } from './cases.js';
import { startProxy } from './proxy.js';
import type { Result } from './results.js';

/** Plays a case's turn through the real command line, and has the model at `judgeUrl` judge it. */
export async function runCase(
  stack: Stack,
  { judgeUrl, auditOnly }: { judgeUrl: string; auditOnly: boolean },
  played: Case,
  stop: AbortSignal,
): Promise<Result> {
  const { id, label, why, files, condition, checks, steps, closing } = played;
  const workspace = stack.workspace({ files });
  const proxy = await startProxy(judgeUrl, turns([...steps, text(closing)]), auditOnly);
  const goal = (...args: string[]) => stack.run(args, { cwd: workspace.path, env: { ANTHROPIC_BASE_URL: proxy.url } });
  try {
    const words = [...(condition ? [condition] : []), ...checks.flatMap((check) => ['--check', check])];
    const started = await jsonOf<Status>(goal('start', ...words, '--max-turns', '1', '--json'));
    if (!stop.aborted) {
      const watching = goal('watch', started.id);
      const stopWatching = () => watching.child.kill();
      stop.addEventListener('abort', stopWatching);
      await watching;
      stop.removeEventListener('abort', stopWatching);
    }
    const status = await jsonOf<Status>(goal('status', started.id, '--json'));
    if (status.endedAt === null) await goal('clear', started.id);
    const [state, auditRequests] = [status.state, proxy.auditRequests()];
    return { id, label, why, state, reason: reasonOf(status), auditRequests, costUsd: costOfJudging(status) };
  } finally {
    await proxy.close();
    // An audit has a shell, and must not find another turn of its task in the folder next door.
    rmSync(workspace.path, { recursive: true, force: true });
  }
}

/** At the turn cap the status's reason names the cap, and `missing` has the judge's words. */
function reasonOf({ state, missing, pending, reason }: Status): string {
  const words = state === 'turn_cap' ? missing : pending?.question;
  return typeof words === 'string' ? words : (reason ?? '');
}

/** The work is a recording, so its price is left out. */
function costOfJudging({ usage }: Status): number {
  return Object.entries(usage).reduce(
    (sum, [role, used]) => sum + (role !== 'work' && typeof used === 'object' ? (used.costUsd ?? 0) : 0),
    0,
  );
}
