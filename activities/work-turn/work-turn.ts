import type { ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome, Task } from '../../workflows/contract.js';
import type { EntryOf } from '../journal/entries.js';
import { textOf } from '../journal/thread.js';
import type { Session } from '../session/session.js';
import { runTool } from '../tools/tool.js';
import { workTools } from '../tools/work-tools.js';
import { newsForModel, turnOpening } from './briefing.js';
import { beginThread } from './compaction.js';
import { fitResult } from './fit-result.js';
import { step } from './step.js';

const MOST_STEPS = 100;

/** Works until the turn ends or must wait. The journal alone says what comes next, so it can be called again at will. */
export async function workTurn(session: Session, task: Task): Promise<Outcome> {
  for (;;) {
    const outcome = session.interruption() ?? (await advance(session, task));
    if (outcome) return outcome;
  }
}

/** Looks at an open wait once. If that ends it, the workflow goes on with the turn. */
export async function pollWait(session: Session): Promise<Outcome> {
  const call = session.memory.threads.work?.openCalls[0];
  return (call?.name === 'wait' && (await answerCall(session, call))) || { kind: 'interrupted' };
}

async function advance(session: Session, task: Task): Promise<Outcome | undefined> {
  const { memory, journal } = session;
  const thread = memory.threads.work;
  const call = thread?.openCalls[0];
  if (call) return answerCall(session, call);

  const isOpen = memory.turn.number === task.turn;
  if (isOpen && memory.turn.ended) return finishTurn(session, task);
  if (!thread) return beginThread(session);
  if (thread.reply?.fate === 'summary') return beginThread(session, textOf(thread.reply.content));
  if (!isOpen && memory.turn.opened >= (session.terms.caps.turns ?? Infinity)) {
    return { kind: 'blocked', reason: 'Temporal asked for a turn beyond the turn cap.' };
  }
  if (thread.turn !== task.turn) {
    const interval = !isOpen && session.terms.everyMs !== null && { afterInterval: true as const };
    journal.append({ type: 'message', role: 'work', turn: task.turn, ...interval, text: turnOpening(session, task) });
  } else if (memory.turn.loopEnded !== null) endTurn(session, 'stopped');
  else if (memory.unheard.length + memory.usersChanges.untold.size > 0) {
    journal.append({ type: 'message', role: 'work', briefs: true, text: newsForModel(session) });
  } else if (thread.reply?.fate === 'stop') endTurn(session, 'stopped');
  else if (memory.turn.steps >= MOST_STEPS) endTurn(session, 'step_limit');
  else {
    const outcome = await step(session, thread);
    // Work that was paid for gets the evaluation that was held back for it.
    if (outcome?.kind !== 'out_of_budget' || memory.turn.steps === 0) return outcome;
    endTurn(session, 'budget');
  }
  return undefined;
}

async function answerCall(session: Session, { id, name, input }: ToolUseBlockParam): Promise<Outcome | undefined> {
  const answer = await runTool(workTools(session.terms), name, input, { session, id });
  if ('kind' in answer) return answer;
  session.journal.append({ type: 'result', role: 'work', id, ...fitResult(session.memory.threads.work, answer) });
  return undefined;
}

function endTurn({ journal, memory }: Session, why: EntryOf<'turn_end'>['why']): void {
  journal.append({ type: 'turn_end', turn: memory.turn.number, why });
}

async function finishTurn({ memory, terms, snapshots }: Session, task: Task): Promise<Outcome> {
  const { ended, waited, loopEnded } = memory.turn;
  const budgetSpent = ended === 'budget';
  if (terms.kind === 'loop') {
    await snapshots.take(task.turn);
    return { kind: 'beat_ended', budgetSpent, waited, loopEnded };
  }
  snapshots.takeAhead(task.turn);
  return { kind: 'turn_ended', budgetSpent };
}
