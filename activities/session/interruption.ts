import { existsSync } from 'node:fs';
import { isOutOfTime } from '../../workflows/caps.js';
import type { Outcome, Task } from '../../workflows/contract.js';
import { DISK_FULL, hasRoom } from '../home/reserve.js';
import { currentGoal } from '../home/view.js';
import type { Session } from './session.js';

/** Whether the goal's folder still lets this task go on. It holds even while Temporal cannot be reached. */
export function interruptionOf({ folder, mandate, terms }: Session, task: Task): Outcome | undefined {
  const goal = currentGoal(folder);
  const isCapped = task.turn > (terms.caps.turns ?? Infinity) || (goal && isOutOfTime(goal, Date.now()));
  const isHeld = mandate.paused || mandate.cleared || goal?.blocked;
  if (isHeld || isCapped || mandate.revision !== task.revision) return { kind: 'interrupted' };
  if (!hasRoom(folder.path)) return { kind: 'blocked', reason: DISK_FULL };
  if (existsSync(terms.workspace)) return undefined;
  return {
    kind: 'blocked',
    reason: `The workspace ${terms.workspace} is gone. Put it back, or run \`goal restore ${folder.id} --turn ${task.turn - 1}\`; then \`goal resume\`.`,
  };
}
