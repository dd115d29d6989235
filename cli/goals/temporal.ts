// Loading the Temporal client takes longer than most commands do, so this file is imported only when it is needed.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { isGoalId } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { errorMessage } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import { temporalTarget } from '../../worker/stack/target.js';
import { type Execution, Workflows } from '../../worker/temporal.js';
import { TERMINATED } from '../../workflows/state/ending.js';
import { NO_USAGE, type Usage } from '../../workflows/state/goal.js';
import { hasEnded, isRunning, type Status } from '../../workflows/state/status.js';

const CONNECT_MS = 4000;
/** With no worker alive a query hangs, and the memo answers instead. */
const QUERY_MS = 700;
const CLEAR_MS = 1500;

/** A memo leaves out what is null. */
const ABSENT = { reason: null, missing: null, pending: null, waiting: null, endedAt: null };
const NO_WORKTREE = { branch: null, checkout: null, baseBranch: null, after: null };

export async function withTemporal<T>(home: string, work: (workflows: Workflows) => Promise<T>): Promise<T> {
  const { address, namespace, taskQueue, connection: settings } = await temporalTarget(home, process.env);
  let connection: Connection | undefined;
  try {
    connection = await Connection.connect({ ...settings, connectTimeout: CONNECT_MS });
    return await work(new Workflows(new Client({ connection, namespace }), taskQueue));
  } catch (error) {
    const cause = errorMessage((error as Error).cause ?? error);
    throw new UserError(
      `Temporal at ${address} (namespace ${namespace}) did not answer: ${cause}. Check the TEMPORAL_* settings.`,
    );
  } finally {
    await connection?.close();
  }
}

export async function otherHostsStatuses(workflows: Workflows): Promise<FullStatus[]> {
  const latest = new Map<string, Execution>();
  for await (const run of workflows.otherHostsRuns()) {
    const isNewest = run.startTime >= (latest.get(run.workflowId) ?? run).startTime;
    if (isGoalId(run.workflowId) && run.memo?.caps && isNewest) latest.set(run.workflowId, run);
  }
  return [...latest.values()].map((run) => fullStatusOf(run, statusInMemo(run)));
}

export async function otherHostsStatus(workflows: Workflows, id: string): Promise<FullStatus> {
  const run = await workflows.describe(id);
  if (!run) throw new Error(`it has no goal ${id}`);
  const answer =
    run.status.name === 'RUNNING' ? await workflows.queryStatus(id, QUERY_MS).catch(() => undefined) : undefined;
  return fullStatusOf(run, answer?.usage.audit ? answer : statusInMemo(run));
}

export async function clearOnOtherHost(workflows: Workflows, id: string): Promise<FullStatus> {
  await workflows.signal(id, 'clear');
  const deadline = Date.now() + CLEAR_MS;
  while (Date.now() < deadline && (await workflows.describe(id))?.status.name === 'RUNNING') await sleep(50);
  await workflows.terminate(id);
  return otherHostsStatus(workflows, id);
}

/** A terminated workflow could not update its memo, so the execution's own status takes precedence. */
function statusInMemo({ memo, status, closeTime }: Execution): Status {
  // A host with an earlier version has no line for the audit.
  const last = {
    summary: null,
    auditModel: null,
    ...ABSENT,
    ...NO_WORKTREE,
    ...memo,
    usage: { ...NO_USAGE, ...(memo?.usage as Usage) },
  } as Status;
  const asOf = closeTime?.getTime() ?? Date.now();
  const isTimed = isRunning(last.state) && last.state !== 'queued';
  const current = { ...last, asOf, elapsedMs: last.elapsedMs + (isTimed ? asOf - last.asOf : 0) };
  if (status.name === 'RUNNING' || hasEnded(last.state)) return current;
  return { ...current, ...ABSENT, ...TERMINATED, endedAt: asOf };
}

function fullStatusOf({ taskQueue, workflowId }: Execution, status: Status): FullStatus {
  return {
    ...status,
    id: workflowId,
    doing: null,
    aftermath: null,
    commit: null,
    notifyFailure: null,
    workerPid: null,
    host: taskQueue,
  };
}
