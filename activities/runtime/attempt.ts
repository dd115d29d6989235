import { existsSync } from 'node:fs';
import { afterActions } from '../../workflows/state/after-action.js';
import type { Outcome } from '../../workflows/state/after-report.js';
import { isOutOfTime } from '../../workflows/state/caps.js';
import { afterDowntime, settleClock } from '../../workflows/state/clock.js';
import { type ActivityName, mayContinue } from '../../workflows/state/next-move.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { type Action, publicAction, readActions } from '../store/actions.js';
import { DISK_FULL, hasRoom } from '../store/disk-reserve.js';
import { downtimeOf } from '../store/downtime.js';
import type { Control } from '../tools/control.js';
import type { Resources } from './resources.js';
import { wire } from './wiring.js';

export const INTERRUPTED: Outcome = { kind: 'interrupted' };

const HOLDS: Outcome['kind'][] = ['needs_person', 'blocked', 'interrupted'];
const TIME_CAP_POLL_MS = 250;

/** Runs one activity. `actions` are all of the goal's so far, and are in its journal. */
export async function attemptActivity(
  activity: Exclude<ActivityName, 'admit'>,
  resources: Resources,
  { actions, redact }: { actions: readonly Action[]; redact: Redact },
  runner: Control,
): Promise<Outcome> {
  const { folder, journal, shared } = resources;
  const { state } = journal;
  const newActions = (): Action[] => readActions(folder.path, actions.length);
  const timeCap = new AbortController();
  const signal = AbortSignal.any([runner.signal, timeCap.signal]);

  const interruption = (): Outcome | undefined => {
    signal.throwIfAborted();
    // What a new action or a cap means is for the workflow to say.
    if (newActions().length > 0 || !mayContinue(state.goal, activity, Date.now())) return INTERRUPTED;
    return runner.interruption() ?? obstacleOnDisk(resources) ?? wired.checkCheckout();
  };
  const wired = wire(resources, actions, redact, { signal, interruption, doing: (what) => runner.doing(what) });

  // A pause stops the workflow's clock but lets the running step finish. That step must still end at the time cap.
  const timer = setInterval(() => {
    const [now, unread] = [Date.now(), newActions().map(publicAction)];
    if (unread.length === 0) return;
    const goal = settleClock(afterDowntime(state.goal, downtimeOf(folder.home)), now);
    if (isOutOfTime(afterActions(goal, unread), now)) timeCap.abort();
  }, TIME_CAP_POLL_MS);
  try {
    const obstacle = interruption();
    if (obstacle) return obstacle;
    // Only an action ends a hold.
    await shared.catchUp({ afterHold: actions.length > (state.goalLog.lastReport?.actionsRead ?? 0) });
    const outcome = await wired[activity]();
    // After a turn, its own checkpoint is under way. If this one fails, the next activity meets the cause.
    if (outcome.kind !== 'turn_ended')
      await shared.leave({ forHold: HOLDS.includes(outcome.kind) }).catch(() => undefined);
    return outcome;
  } catch (error) {
    if (signal.aborted) return INTERRUPTED;
    throw error;
  } finally {
    clearInterval(timer);
  }
}

function obstacleOnDisk({ folder, journal }: Resources): Outcome | undefined {
  const { settings, turns } = journal.state.goal;
  if (!hasRoom(folder.path)) return { kind: 'blocked', reason: DISK_FULL };
  if (existsSync(settings.workspace)) return undefined;
  const reason = settings.worktree
    ? `Its worktree ${settings.workspace} was deleted. \`goal resume ${folder.id}\` makes it again, with the work so far.`
    : `The workspace ${settings.workspace} is gone. Put it back, or run \`goal restore ${folder.id} --turn ${turns}\`; then \`goal resume\`.`;
  return { kind: 'blocked', reason };
}
