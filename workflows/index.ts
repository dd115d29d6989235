import { CancellationScope, continueAsNew, defineQuery, setHandler, workflowInfo } from '@temporalio/workflow';
import { type GoalInput, STATUS_QUERY } from './contract.js';
import { local } from './proxies.js';
import { Run } from './run.js';
import { listenForSignals, type Signals } from './signals.js';
import { nextMove } from './state/next-move.js';
import { type Status, statusOf } from './state/status.js';

/** Well under what the server suggests, because a new worker must replay it all before the goal can go on. */
const MAX_HISTORY_EVENTS = 1000;

/** One goal, from its start to its ending. Null if the goal's folder does not name this run. */
export async function goal(input: GoalInput): Promise<Status | null> {
  const signals = listenForSignals();
  return CancellationScope.nonCancellable(() => pursue(input, signals));
}

async function pursue(input: GoalInput, signals: Signals): Promise<Status | null> {
  const runId = workflowInfo().firstExecutionRunId;
  const opened = await local.open(runId);
  // In a history of format 1, the result has another shape. The reconciler replaces such a run.
  if (!opened?.settings) return null;

  const run = new Run(opened, runId, signals);
  const status = (): Status => statusOf(run.goal, Date.now());
  setHandler(defineQuery<Status>(STATUS_QUERY), status, { description: 'State, criteria, caps and spend' });
  void run.wakeAtTimeCap();

  for (;;) {
    await run.readFolder();
    const move = nextMove(run.goal, Date.now());
    if (move.kind === 'end') {
      if (await run.end(move.ending)) return status();
    } else if (isHistoryLong()) await continueAsNew<typeof goal>(input);
    else if (move.kind === 'idle') await run.idle(move.until);
    else if (move.kind === 'wait_in_queue') await run.waitInQueue();
    else await run.perform(move.activity);
  }
}

function isHistoryLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MAX_HISTORY_EVENTS;
}
