import { isDeepStrictEqual } from 'node:util';
import type { CallerSettings, GoalFolder } from '../../activities/home/goal-folder.js';
import { withGoalLock } from '../../activities/home/goal-lock.js';
import { Mandate } from '../../activities/home/mandate.js';
import { keepReserve } from '../../activities/home/reserve.js';
import { type Changes, type Terms, withChanges } from '../../activities/home/terms.js';
import { Memory } from '../../activities/journal/memory.js';
import { canAfford } from '../../activities/model/budget.js';
import { UserError } from '../../activities/system/user-error.js';
import { isTooDear } from '../../activities/work-turn/too-dear.js';
import { isOutOfTime, tokensUsed } from '../../workflows/caps.js';
import type { Goal } from '../../workflows/goal.js';
import { count, dollars, duration } from '../../workflows/words.js';
import { wrongState } from './control.js';
import { deliver } from './deliver.js';
import { goalIn, localView } from './status.js';
import { newestGoal, setNewestGoal, withWorkspaceLock } from './workspace.js';

const SMALL_PROMPT_TOKENS = 8000;

/** Continues a paused, blocked or ended goal, with the key and environment of whoever asks. */
export function resumeGoal(folder: GoalFolder, changes: Changes, caller: CallerSettings): Promise<void> {
  const { workspace } = goalIn(folder).brief;
  const resume = async (): Promise<void> => {
    await assertResumable(folder, changes);
    keepReserve(folder.home);
    folder.writeCaller(caller);
    setNewestGoal(folder, workspace);
    deliver(folder, { kind: 'resume', changes });
  };
  return withWorkspaceLock(folder.home, workspace, () => withGoalLock(folder, resume));
}

export async function assertResumable(folder: GoalFolder, changes: Changes): Promise<void> {
  const goal = goalIn(folder);
  if (!goal.paused && goal.blocked === null && goal.endedAt === null) {
    throw wrongState(localView(folder), 'There is nothing to resume');
  }
  const newest = newestGoal(folder.home, goal.brief.workspace);
  if (newest && newest.id !== folder.id && goalIn(newest).endedAt === null) {
    throw new UserError(
      `Goal ${newest.id} is active in that workspace. End it first, with \`goal clear ${newest.id}\`.`,
    );
  }
  const terms = withChanges(new Mandate(folder).terms, changes);
  const obstacles = [...capsReached(goal, terms), ...budgetsSpent(goal, terms, await Memory.of(folder.journal))];
  if (obstacles.length === 0) return;
  const [causes, flags] = [obstacles.map(({ cause }) => cause), obstacles.map(({ flag }) => flag)];
  throw new UserError(
    `It would end again at once: it has ${causes.join(' and ')}. Give a higher ${flags.join(' and ')}, or \`none\`.`,
  );
}

interface Obstacle {
  flag: string;
  cause: string;
}

function* capsReached(goal: Goal, { caps }: Terms): Generator<Obstacle> {
  if (caps.turns !== null && goal.turns >= caps.turns) {
    yield { flag: '--max-turns', cause: `had ${count(goal.turns, 'turn')}` };
  }
  if (isOutOfTime({ ...goal, brief: { ...goal.brief, caps } }, Date.now())) {
    yield { flag: '--max-time', cause: `run for ${duration(goal.clock.bankedMs)}` };
  }
  // An ended goal's strikes are forgiven.
  if (caps.stall !== null && goal.endedAt === null && goal.strikes >= caps.stall) {
    yield { flag: '--stall-after', cause: `made no progress in ${count(goal.strikes, 'round')}` };
  }
}

function* budgetsSpent(goal: Goal, terms: Terms, memory: Memory): Generator<Obstacle> {
  const { usage } = memory.ledger;
  const role = goal.stage === 'evaluate' ? 'evaluator' : 'work';
  const fitsUnder = (cap: 'costUsd' | 'tokens'): boolean => {
    const alone = withChanges(terms, { caps: { costUsd: null, tokens: null, [cap]: terms.caps[cap] } });
    const thread = role === 'work' ? memory.threads.work : undefined;
    if (!thread) return canAfford(role, SMALL_PROMPT_TOKENS, alone, usage);
    return canAfford(role, thread.mostTokens(terms.model), alone, usage) || isTooDear({ terms: alone, memory }, thread);
  };
  // The estimate above can be kinder than the request that did not fit, and nothing has changed since.
  const isAsItEnded =
    goal.ending?.state === 'cost_cap' &&
    isDeepStrictEqual(
      [terms.caps, terms.model, terms.evaluatorModel],
      [goal.brief.caps, goal.brief.model, goal.brief.evaluatorModel],
    );
  const isOutOfTokens = !fitsUnder('tokens') || (isAsItEnded && terms.caps.costUsd === null);
  if (!fitsUnder('costUsd') || (isAsItEnded && !isOutOfTokens)) {
    yield { flag: '--max-cost', cause: `spent ${dollars(usage.costUsd)}, which leaves too little for a request` };
  }
  if (isOutOfTokens) yield { flag: '--max-tokens', cause: `used ${tokensUsed(usage)} tokens` };
}
