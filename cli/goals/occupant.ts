import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { endingsIn } from '../../activities/store/repository-goals.js';
import type { Goal } from '../../workflows/state/goal.js';
import { goalIn } from './status.js';
import { activeGoalsOf } from './workspace.js';

/** The goal that works in this very folder, or is about to. */
export function occupantOf(home: string, workspace: string, except?: GoalFolder): GoalFolder | undefined {
  return activeGoalsOf(home, workspace).find((folder) => {
    const goal = goalIn(folder);
    const isHere = goal.settings.workspace === workspace && goal.endedAt === null;
    return isHere && folder.id !== except?.id && !waitsToFollow(home, goal);
  });
}

/** It has not begun, and cannot until another goal is met. */
export function waitsToFollow(home: string, { follows }: Goal): boolean {
  return follows !== null && endingsIn(home)(follows) !== 'met';
}
