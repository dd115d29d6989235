import type { Outcome } from '../../workflows/state/after-report.js';
import type { JournalState } from '../journal/state.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import type { Agent } from './agent.js';

export async function workTurn(agent: Agent, state: JournalState, checkpoints: TurnCheckpoints): Promise<Outcome> {
  const obstacle = await agent.work();
  if (obstacle) return obstacle;
  const { number, ended, waited, loopEnded, summary } = state.turn;
  const budgetSpent = ended === 'budget';
  if (state.goal.settings.kind === 'goal') {
    checkpoints.takeEarly(number);
    return { kind: 'turn_ended', budgetSpent, summary };
  }
  await checkpoints.take(number);
  // A loop may not end itself before it has heard what the user has said. It hears that in its next turn.
  return {
    kind: 'loop_turn_ended',
    budgetSpent,
    waited,
    summary,
    loopEnded: state.untold.length > 0 ? null : loopEnded,
  };
}

/** Once the wait is over, the workflow goes on with the turn. */
export async function pollWait(agent: Agent): Promise<Outcome> {
  return (await agent.poll()) ?? { kind: 'interrupted' };
}
