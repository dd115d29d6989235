import { capReached, isOutOfTime } from '../../workflows/caps.js';
import { addTime } from '../../workflows/clock.js';
import type { Report } from '../../workflows/contract.js';
import type { Ending, Goal } from '../../workflows/goal.js';
import type { GoalFolder } from '../home/goal-folder.js';
import { type Grant, readGrants } from '../home/grants.js';
import { currentGoal } from '../home/view.js';

const LOOK_MS = 250;

/**
 * A pause stops the goal's clock at once, but lets the running step finish. That time still counts towards the time
 * cap. The worker measures it, since the workflow cannot tell a step that runs on from one that died with its worker.
 */
export async function withOvertime(
  folder: GoalFolder,
  running: Promise<Report>,
  atTimeCap: (goal: Goal & { ending: Ending }) => Promise<void>,
  warn: (error: unknown) => void,
): Promise<Report> {
  const since = Date.now();
  const grantsRead = folder.readGoal()?.grantsRead ?? 0;
  const grants: Grant[] = [];
  const overtimeMs = (): number => {
    grants.push(...readGrants(folder.path, grantsRead + grants.length));
    return timePaused(grants, since, Date.now());
  };
  const look = async (): Promise<void> => {
    const ms = overtimeMs();
    const published = ms > 0 && currentGoal(folder);
    if (!published || published.ending) return;
    const goal = addTime(published, ms);
    const ending = isOutOfTime(goal, Date.now()) && capReached(goal, Date.now());
    if (ending) await atTimeCap({ ...goal, ending });
  };
  const timer = setInterval(() => void look().catch(warn), LOOK_MS);
  const report = await running.finally(() => clearInterval(timer));
  const ms = overtimeMs();
  return ms > 0 ? { ...report, overtimeMs: ms } : report;
}

function timePaused(grants: readonly Grant[], since: number, now: number): number {
  let total = 0;
  let pausedAt: number | undefined;
  for (const grant of grants) {
    const at = Math.max(grant.at, since);
    if (grant.kind === 'pause') pausedAt ??= at;
    if (grant.kind === 'resume') [total, pausedAt] = [total + at - (pausedAt ?? at), undefined];
  }
  return total + now - (pausedAt ?? now);
}
