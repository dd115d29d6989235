import {
  type Client,
  isGrpcServiceError,
  type WorkflowExecutionDescription,
  type WorkflowExecutionInfo,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { defineSearchAttributeKey } from '@temporalio/common';
import { redactFields } from '../activities/sandbox/secrets/redact.js';
import { redactTokens } from '../activities/sandbox/secrets/tokens.js';
import { redactTyped } from '../activities/sandbox/secrets/typed.js';
import { type GoalInput, SEARCH_ATTRIBUTES, type SIGNALS, STATUS_QUERY, WORKFLOW_TYPE } from '../workflows/contract.js';
import { asMarkdownText } from '../workflows/ui/details.js';
import type { PublicSettings } from '../workflows/state/goal.js';
import type { Status } from '../workflows/state/status.js';
import { clip } from '../workflows/words.js';

const INVALID_ARGUMENT = 3;
const NOT_FOUND = 5;
/** Temporal's limit on a summary is in bytes. */
const SUMMARY_BYTES = 200;
const UNKNOWN = { condition: 'unknown', checks: [], workspace: 'unknown' };

export type Execution = Omit<WorkflowExecutionInfo, 'raw'>;

/** Every call that is made to Temporal about goals, by the worker or by the CLI. */
export class Workflows {
  private hasSearchAttributes = true;

  constructor(
    private readonly client: Client,
    private readonly taskQueue: string,
  ) {}

  /** Returns the id of the run, and terminates any other of this goal. `shown` is only for the web UI. */
  async start(
    id: string,
    shown: Pick<PublicSettings, 'condition' | 'checks' | 'workspace'> = UNKNOWN,
  ): Promise<string> {
    const indexed = this.hasSearchAttributes;
    // A goal that an earlier version started can still have a token in its state.
    const { condition, checks, workspace } = redactFields(shown, (text) => redactTyped(redactTokens(text)));
    const searchAttributes = [
      { key: defineSearchAttributeKey(SEARCH_ATTRIBUTES.state, 'KEYWORD'), value: 'working' },
      { key: defineSearchAttributeKey(SEARCH_ATTRIBUTES.workspace, 'KEYWORD'), value: clip(workspace, 250) },
    ];
    const title = condition || `Pass: ${checks.join(', ')}`;
    try {
      const handle = await this.client.workflow.start(WORKFLOW_TYPE, {
        workflowId: id,
        args: [{ condition, workspace } satisfies GoalInput],
        taskQueue: this.taskQueue,
        workflowIdConflictPolicy: 'TERMINATE_EXISTING',
        // The longest that a goal waits for a workflow task that a killed worker had taken.
        workflowTaskTimeout: '2 seconds',
        requestEagerStart: true,
        staticSummary: summaryOf(title),
        staticDetails: `${asMarkdownText(title, 4000)}\n\nWorkspace: ${asMarkdownText(workspace)}`,
        typedSearchAttributes: indexed ? searchAttributes : [],
      });
      return handle.firstExecutionRunId;
    } catch (error) {
      const { cause } = error as Error;
      if (!indexed || !isGrpcServiceError(cause) || Number(cause.code) !== INVALID_ARGUMENT) throw error;
      this.hasSearchAttributes = false;
      return this.start(id, shown);
    }
  }

  /** False if no workflow of this id is running. */
  async signal(id: string, name: keyof typeof SIGNALS): Promise<boolean> {
    if (name === 'recover') await this.forgetWorker(id);
    return whereFound(
      this.client.workflow
        .getHandle(id)
        .signal(name)
        .then(() => true),
      false,
    );
  }

  terminate(id: string): Promise<unknown> {
    return whereFound(this.client.workflow.getHandle(id).terminate('Cleared while no worker answered.'), undefined);
  }

  /** The newest run of a goal. */
  describe(id: string): Promise<WorkflowExecutionDescription | undefined> {
    return whereFound(this.client.workflow.getHandle(id).describe(), undefined);
  }

  queryStatus(id: string, timeoutMs: number): Promise<Status> {
    return this.client.withDeadline(Date.now() + timeoutMs, () =>
      this.client.workflow.getHandle(id).query<Status>(STATUS_QUERY),
    );
  }

  otherHostsRuns(): AsyncIterable<Execution> {
    const query = `WorkflowType = "${WORKFLOW_TYPE}" AND TaskQueue != ${JSON.stringify(this.taskQueue)} AND ExecutionStatus != "ContinuedAsNew"`;
    return this.client.workflow.list({ query });
  }

  /** Asks Temporal to delete every run of a goal, and returns how many it still had. */
  async deleteRuns(workflowId: string): Promise<number> {
    const { workflow, workflowService, options } = this.client;
    // The listing lags, so the newest run is asked for by itself.
    const newest = await this.describe(workflowId);
    const runs = new Set(newest?.taskQueue === this.taskQueue ? [newest.runId] : []);
    const query = `WorkflowId = ${JSON.stringify(workflowId)} AND TaskQueue = ${JSON.stringify(this.taskQueue)}`;
    for await (const { runId } of workflow.list({ query })) runs.add(runId);
    for (const runId of runs) {
      const request = { namespace: options.namespace, workflowExecution: { workflowId, runId } };
      await workflowService.deleteWorkflowExecution(request).catch((error: unknown) => {
        if (!isGrpcServiceError(error) || Number(error.code) !== NOT_FOUND) throw error;
      });
    }
    return runs.size;
  }

  /** What has become of the workflow that began with this run. */
  async statusOfRun(id: string, run: string): Promise<'running' | 'failed' | 'stopped'> {
    const found = await this.describe(id);
    if (found?.raw.workflowExecutionInfo?.firstRunId !== run) return 'stopped';
    if (found.status.name === 'RUNNING') return 'running';
    // A run that closed by itself, with its goal still active, could not do its job. Nobody asked for the goal to stop.
    return found.status.name === 'FAILED' || found.status.name === 'COMPLETED' ? 'failed' : 'stopped';
  }

  /** Those that Temporal does not list as running. Its listing lags, so some of them may be running. */
  async missingOf(ids: string[]): Promise<string[]> {
    const query = `TaskQueue = ${JSON.stringify(this.taskQueue)} AND ExecutionStatus = "Running"`;
    if (ids.length === 0 || (await this.client.workflow.count(query)).count === ids.length) return [];
    const missing = new Set(ids);
    for await (const { workflowId } of this.client.workflow.list({ query })) missing.delete(workflowId);
    return [...missing];
  }

  /** Temporal would first offer the workflow's next task to the worker that died, and wait for it. */
  private async forgetWorker(workflowId: string): Promise<void> {
    const { workflowService, options } = this.client;
    const request = { namespace: options.namespace, execution: { workflowId } };
    await workflowService.resetStickyTaskQueue(request).catch(() => undefined);
  }
}

function summaryOf(title: string, max = SUMMARY_BYTES): string {
  const summary = asMarkdownText(title, max);
  return Buffer.byteLength(summary) <= SUMMARY_BYTES ? summary : summaryOf(title, max - 10);
}

async function whereFound<Found, Otherwise>(call: Promise<Found>, otherwise: Otherwise): Promise<Found | Otherwise> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return otherwise;
    throw error;
  }
}
