import { CancellationScope, continueAsNew, defineQuery, setHandler, workflowInfo } from '@temporalio/workflow';
import { type GoalInput, STATUS_QUERY } from './contract.js';
import { local } from './dispatch.js';
import type { Goal } from './goal.js';
import { type Inbox, openInbox } from './inbox.js';
import { nextMove } from './next-move.js';
import { Run } from './run.js';
import { type Status, statusOf } from './status.js';

/** Well under what the server suggests, because a new worker must replay it all before the goal can go on. */
const MAX_HISTORY_EVENTS = 1000;

/** One goal, from its start to its ending. Null if the goal's folder granted this run nothing. */
export async function goal(input?: GoalInput): Promise<Status | null> {
  const inbox = openInbox();
  // Temporal's Cancel arrives in the inbox as a clear, so that the goal is still wound up in good order.
  return CancellationScope.nonCancellable(() => pursue(input, inbox));
}

async function pursue(input: GoalInput | undefined, inbox: Inbox): Promise<Status | null> {
  const { firstExecutionRunId, continuedFromExecutionRunId } = workflowInfo();
  const caller = { run: firstExecutionRunId };
  const opened = (continuedFromExecutionRunId && input?.carried) || (await local.open(caller));
  if (!opened) return null;

  const run = new Run(opened, caller, inbox);
  const status = (): Status => statusOf(run.goal, Date.now());
  setHandler(defineQuery<Status>(STATUS_QUERY), status, { description: 'State, criteria, caps and spend' });
  void run.keepAlarm();

  for (;;) {
    await run.readInbox();
    const move = nextMove(run.goal, Date.now());
    if (move.kind === 'end') {
      if (await run.end(move.ending)) return status();
    } else if (isHistoryLong()) await continueAsNew<typeof goal>(inputFor(run.goal));
    else if (move.kind === 'idle') await run.idle(move.until);
    else await run.perform(move.activity);
  }
}

function inputFor(carried: Goal): GoalInput {
  return { condition: carried.brief.condition, workspace: carried.brief.workspace, carried };
}

function isHistoryLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MAX_HISTORY_EVENTS;
}
