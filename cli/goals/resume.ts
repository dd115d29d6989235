import { isDeepStrictEqual } from 'node:util';
import type { Caller, GoalFolder } from '../../activities/store/goal-folder.js';
import { withGoalLock } from '../../activities/store/goal-lock.js';
import { type ActionBody, readSettings } from '../../activities/store/actions.js';
import { keepDiskReserve } from '../../activities/store/disk-reserve.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import { afterAction, withChanges } from '../../workflows/state/after-action.js';
import { JournalState } from '../../activities/journal/state.js';
import { canAfford } from '../../activities/model/budget.js';
import { attempt } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import { isOverBudget } from '../../activities/work/builtin/over-budget.js';
import { capsReached, tokensUsed } from '../../workflows/state/caps.js';
import type { Caps, Goal } from '../../workflows/state/goal.js';
import { count, dollars, duration } from '../../workflows/words.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { currentCaller } from '../settings/caller.js';
import { withServerSecrets } from '../settings/mcp/choose.js';
import { remark } from '../views/terminal.js';
import { type Amendment, changesFor, preflightAmended, variablesIn, withPrices } from './amendment.js';
import { storeActions, wrongState } from './control.js';
import { goalIn, localStatus } from './status.js';
import { occupantOf } from './occupant.js';
import { reopenWorktree } from './worktree.js';
import { recordGoal, withWorkspaceLock } from './workspace.js';

const SMALL_PROMPT_TOKENS = 8000;

export class NothingToResume extends UserError {}

/**
 * Continues a paused, blocked or ended goal, with the key and environment of whoever asks. Every resume and every
 * reopening, by `say` with its `words` or by `amend`, passes through here. Nothing is stored if it is refused.
 */
export async function resumeGoal(folder: GoalFolder, given: Amendment, words?: string): Promise<void> {
  const { workspace } = goalIn(folder).settings;
  const amendment = await withPrices(folder, given);
  await assertResumable(folder, changesFor(folder, amendment), words);
  const user = await currentCaller(withChanges(readSettings(folder.path), changesFor(folder, amendment)));
  const caller = await withServerSecrets(withVariablesLetIn(folder, user), folder);
  await preflightAmended(folder, amendment, caller.env);
  await startStackFor(folder);

  const resume = async (): Promise<void> => {
    const changes = changesFor(folder, amendment);
    await assertResumable(folder, changes, words);
    keepDiskReserve(folder.home);
    const remade = await reopenWorktree(folder, goalIn(folder), caller.env);
    folder.writeCaller(caller);
    recordGoal(folder, goalIn(folder).settings);
    // The words come first, so that the goal cannot run without them.
    const said: ActionBody[] = words === undefined ? [] : [{ kind: 'say', text: words }];
    storeActions(folder, [...said, { kind: 'resume', changes: { ...changes, ...remade } }]);
  };
  await withWorkspaceLock(folder.home, workspace, () => withGoalLock(folder, resume));
  // The wait for the workspace may have been so long that the idle stack has stopped.
  await startStackFor(folder);
}

export function startStackFor(folder: GoalFolder): Promise<void> {
  return ensureStack(folder.home, { env: process.env, say: remark, workspace: readSettings(folder.path).workspace });
}

/** A goal that has not ended keeps a value that `--env` gave it, unless the new shell has one. */
function withVariablesLetIn(folder: GoalFolder, caller: Caller): Caller {
  const kept = variablesIn(attempt(() => folder.readCaller())?.env ?? {}, readSettings(folder.path).passEnv);
  return { ...caller, env: { ...kept, ...caller.env } };
}

async function assertResumable(folder: GoalFolder, changes: Changes, words: string | undefined): Promise<void> {
  const goal = goalIn(folder);
  const isBlocked = goal.blocked !== null || goal.stranded !== null;
  // A wait for the provider can be cut short, since the user may have raised a limit or have another key.
  if (!goal.paused && !isBlocked && goal.endedAt === null && goal.sleep?.cause !== 'provider') {
    throw new NothingToResume(wrongState(localStatus(folder), 'There is nothing to resume').message);
  }
  // One that has not begun will wait for the workspace to be free.
  const other = goal.follows === null && occupantOf(folder.home, goal.settings.workspace, folder);
  if (other)
    throw new UserError(`Goal ${other.id} is active in that workspace. End it first, with \`goal clear ${other.id}\`.`);
  const settings = withChanges(readSettings(folder.path), changes);
  // An amendment may have raised a cap since the goal ended, and words send a turn with no verdict back to work.
  const asItEnded = {
    ...goal,
    settings: folder.readPublished()?.settings ?? goal.settings,
    ...(words !== undefined && { stage: 'work' as const }),
  };
  const obstacles = [
    ...capsInTheWay(goal, settings),
    ...budgetsSpent(asItEnded, settings, await JournalState.of(folder.journal)),
  ];
  if (obstacles.length === 0) return;
  const [causes, flags] = [obstacles.map(({ cause }) => cause), obstacles.map(({ flag }) => flag)];
  const again =
    words === undefined
      ? ''
      : ` Your message was not passed on: repeat this \`goal say\` with ${flags.join(' and ')} added.`;
  throw new UserError(
    `It would end again at once: it has ${causes.join(' and ')}. Give a higher ${flags.join(' and ')}, or \`none\`.${again}`,
  );
}

interface Obstacle {
  flag: string;
  cause: string;
}

/** Spend is left to `budgetsSpent`, since it ends a goal a little before its cap. */
function capsInTheWay(goal: Goal, { caps }: Settings): Obstacle[] {
  const now = Date.now();
  const resumed = afterAction(goal, { kind: 'resume', number: goal.actionsRead + 1, at: now, changes: { caps } });
  const obstacles: Partial<Record<keyof Caps, Obstacle>> = {
    turns: { flag: '--max-turns', cause: `had ${count(goal.turns, 'turn')}` },
    timeMs: { flag: '--max-time', cause: `run for ${duration(goal.clock.bankedMs)}` },
    stall: { flag: '--stall-after', cause: `made no progress in ${count(goal.strikes, 'turn')}` },
  };
  const reached = capsReached(resumed, now);
  return Object.entries(obstacles).flatMap(([cap, obstacle]) =>
    reached.some((name) => name === cap) ? [obstacle] : [],
  );
}

function* budgetsSpent(goal: Goal, settings: Settings, state: JournalState): Generator<Obstacle> {
  const { usage } = state;
  const role = goal.stage === 'evaluate' ? 'evaluator' : 'work';
  const fitsUnder = (cap: 'costUsd' | 'tokens'): boolean => {
    const alone = withChanges(settings, { caps: { costUsd: null, tokens: null, [cap]: settings.caps[cap] } });
    const conversation = role === 'work' ? state.conversations.work : undefined;
    if (!conversation) return canAfford(role, SMALL_PROMPT_TOKENS, alone, usage);
    return (
      canAfford(role, conversation.mostTokens(settings.model), alone, usage) || isOverBudget(conversation, state, alone)
    );
  };
  // Our estimate can be lower than the request that did not fit. With the same caps and models, it still will not fit.
  const isAsItEnded =
    goal.ending?.state === 'cost_cap' &&
    isDeepStrictEqual(
      [settings.caps, settings.model, settings.evaluatorModel, settings.auditModel],
      [goal.settings.caps, goal.settings.model, goal.settings.evaluatorModel, goal.settings.auditModel],
    );
  const isOutOfTokens = !fitsUnder('tokens') || (isAsItEnded && settings.caps.costUsd === null);
  if (!fitsUnder('costUsd') || (isAsItEnded && !isOutOfTokens)) {
    yield { flag: '--max-cost', cause: `spent ${dollars(usage.costUsd)}, which leaves too little for a request` };
  }
  if (isOutOfTokens) yield { flag: '--max-tokens', cause: `used ${tokensUsed(usage)} tokens` };
}
