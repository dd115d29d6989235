import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection, type WorkflowExecutionInfo, WorkflowNotFoundError } from '@temporalio/client';
import { isGoalId } from '../../activities/home/goal-folder.js';
import type { View } from '../../activities/home/view.js';
import { errorMessage } from '../../activities/system/files.js';
import { UserError } from '../../activities/system/user-error.js';
import { TERMINATED } from '../../workflows/after-grants.js';
import { SIGNALS, STATUS_QUERY, WORKFLOW_TYPE } from '../../workflows/contract.js';
import { hasEnded, isRunning, type Status } from '../../workflows/status.js';
import { temporalTarget } from '../stack/target.js';

type Execution = Omit<WorkflowExecutionInfo, 'raw'>;

const CONNECT_MS = 4000;
/** With no worker alive a query hangs, and the memo answers instead. */
const QUERY_MS = 700;
const CLEAR_MS = 1500;

/** A memo leaves out what is null. */
const ABSENT = { reason: null, missing: null, pending: null, waiting: null, endedAt: null };

export async function withTemporal<T>(home: string, work: (temporal: Temporal) => Promise<T>): Promise<T> {
  const { address, namespace, taskQueue, connection: settings } = await temporalTarget(home, process.env);
  let connection: Connection | undefined;
  try {
    connection = await Connection.connect({ ...settings, connectTimeout: CONNECT_MS });
    return await work(new Temporal(new Client({ connection, namespace }), taskQueue));
  } catch (error) {
    const cause = errorMessage((error as Error).cause ?? error);
    throw new UserError(
      `Temporal at ${address} (namespace ${namespace}) did not answer: ${cause}. Check the TEMPORAL_* settings.`,
    );
  } finally {
    await connection?.close();
  }
}

/** Goals as Temporal knows them: all that can be known of another host's. */
class Temporal {
  constructor(
    private readonly client: Client,
    private readonly taskQueue: string,
  ) {}

  async otherHostsGoals(): Promise<View[]> {
    const query = `WorkflowType = "${WORKFLOW_TYPE}" AND TaskQueue != ${JSON.stringify(this.taskQueue)} AND ExecutionStatus != "ContinuedAsNew"`;
    const latest = new Map<string, Execution>();
    for await (const run of this.client.workflow.list({ query })) {
      const known = latest.get(run.workflowId);
      if (isGoalId(run.workflowId) && run.memo?.caps && (!known || known.startTime < run.startTime))
        latest.set(run.workflowId, run);
    }
    return [...latest.values()].map((run) => viewOf(run, statusInMemo(run)));
  }

  async view(id: string): Promise<View> {
    const handle = this.client.workflow.getHandle(id);
    const run = await handle.describe();
    const query = (): Promise<Status> =>
      this.client.withDeadline(Date.now() + QUERY_MS, () => handle.query<Status>(STATUS_QUERY));
    const answer = run.status.name === 'RUNNING' ? await query().catch(() => undefined) : undefined;
    return viewOf(run, answer ?? statusInMemo(run));
  }

  async clear(id: string): Promise<View> {
    await this.client.workflow.getHandle(id).signal(SIGNALS.clear).catch(unlessGone);
    for (const deadline = Date.now() + CLEAR_MS; Date.now() < deadline && (await this.isRunning(id)); ) await sleep(50);
    await this.terminate(id);
    return this.view(id);
  }

  /** A workflow that is not found does not count: this shell may name another server than the goal's. */
  async isTerminated(id: string): Promise<boolean> {
    return (await this.statusOf(id)) === 'TERMINATED';
  }

  async terminate(id: string): Promise<void> {
    await this.client.workflow.getHandle(id).terminate('Cleared while no worker answered.').catch(unlessGone);
  }

  private async isRunning(id: string): Promise<boolean> {
    return (await this.statusOf(id)) === 'RUNNING';
  }

  private async statusOf(id: string): Promise<string | undefined> {
    return (await this.client.workflow.getHandle(id).describe().catch(unlessGone))?.status.name;
  }
}

/** The execution's own status outranks the memo, which a terminated workflow had no chance to correct. */
function statusInMemo({ memo, status, closeTime }: Execution): Status {
  const last = { ...ABSENT, ...memo } as Status;
  const asOf = closeTime?.getTime() ?? Date.now();
  const current = { ...last, asOf, elapsedMs: last.elapsedMs + (isRunning(last.state) ? asOf - last.asOf : 0) };
  if (status.name === 'RUNNING' || hasEnded(last.state)) return current;
  return { ...current, ...ABSENT, ...TERMINATED, endedAt: asOf };
}

function viewOf({ taskQueue, workflowId }: Execution, status: Status): View {
  return { ...status, id: workflowId, doing: null, aftermath: null, workerPid: null, host: taskQueue };
}

function unlessGone(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}
