import { openCheckpoints } from '../checkpoint/checkpoints.js';
import type { Checkpoints } from '../checkpoint/types.js';
import type { GoalFolder } from './goal-folder.js';

export function checkpointsOf(folder: GoalFolder, workspace: string): Checkpoints {
  return openCheckpoints({ folder: folder.file('checkpoints'), workspace, home: folder.home });
}

export const checkpointName = (turn: number): string => (turn === 0 ? 'start' : `turn-${turn}`);
