import type { CallerSettings, GoalFolder } from '../../activities/home/goal-folder.js';
import { Mandate } from '../../activities/home/mandate.js';
import { keepReserve } from '../../activities/home/reserve.js';
import { type Changes, type Terms, withChanges } from '../../activities/home/terms.js';
import { Memory } from '../../activities/journal/memory.js';
import { reserve } from '../../activities/model/budget.js';
import { UserError } from '../../activities/system/user-error.js';
import { isOutOfTime } from '../../workflows/caps.js';
import type { Goal } from '../../workflows/goal.js';
import { count, dollars, duration } from '../../workflows/words.js';
import { wrongState } from './control.js';
import { deliver } from './deliver.js';
import { goalIn, localView } from './status.js';
import { newestGoal, setNewestGoal, withWorkspaceLock } from './workspace.js';

/** Continues a paused, blocked or ended goal, with the key and environment of whoever asks. */
export function resumeGoal(folder: GoalFolder, changes: Changes, caller: CallerSettings): Promise<void> {
  const { workspace } = goalIn(folder).brief;
  return withWorkspaceLock(folder.home, workspace, async () => {
    await assertResumable(folder, changes);
    keepReserve(folder.home);
    folder.writeCaller(caller);
    setNewestGoal(folder, workspace);
    deliver(folder, { kind: 'resume', changes });
  });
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
  const obstacle = await capInTheWay(folder, goal, withChanges(new Mandate(folder).terms, changes));
  if (obstacle) throw new UserError(`It would end again at once: ${obstacle}, or \`none\`.`);
}

async function capInTheWay(folder: GoalFolder, goal: Goal, terms: Terms): Promise<string | undefined> {
  const { caps } = terms;
  if (caps.turns !== null && goal.turns >= caps.turns) {
    return `it has had ${count(goal.turns, 'turn')}. Give a higher --max-turns`;
  }
  if (isOutOfTime({ ...goal, brief: { ...goal.brief, caps } }, Date.now())) {
    return `it has run for ${duration(goal.clock.bankedMs)}. Give a higher --max-time`;
  }
  const { threads, ledger } = await Memory.of(folder.journal);
  const thread = threads.work ?? { countedTokens: 0, uncountedBytes: 0 };
  const fits = (within: Terms): boolean =>
    reserve({ role: 'work', thread, maxTokens: Infinity, cacheLife: '5m' }, within, ledger.usage) !== undefined;
  const isUnraised =
    caps.costUsd === goal.brief.caps.costUsd &&
    caps.tokens === goal.brief.caps.tokens &&
    terms.model === goal.brief.model;
  if (fits(terms) && !(goal.ending?.state === 'cost_cap' && isUnraised)) return undefined;
  const isCost =
    caps.costUsd !== null && (caps.tokens === null || !fits(withChanges(terms, { caps: { tokens: null } })));
  return `it has spent ${dollars(ledger.usage.costUsd)}, and its next request might not fit. Give a higher ${isCost ? '--max-cost' : '--max-tokens'}`;
}
