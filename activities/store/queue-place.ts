import type { Goal } from '../../workflows/state/goal.js';
import { goalsAhead } from '../../workflows/state/queue.js';
import { attempt } from '../util/inspect.js';
import type { GoalFolder } from './goal-folder.js';
import { activeGoalsBeside } from './repository-goals.js';

export interface QueuePlace {
  /** 1 is next, with nothing running ahead of it. */
  place: number;
  ahead: string[];
  /** The cost caps of the repository's queued goals and those that they wait for. Null if one has none. */
  maxCostUsd: number | null;
}

/** As things stand, if every goal that another follows is met. */
export function placeInQueue(folder: GoalFolder, goal: Goal): QueuePlace {
  const others = activeGoalsBeside(folder).flatMap(
    (other) => (other.id !== folder.id && attempt(() => other.readPublished())) || [],
  );
  const hopeful = others.filter(({ stranded }) => stranded === null);
  const before = new Set([
    ...goalsAhead(goal, hopeful, () => 'met'),
    ...others.filter(({ id }) => id === goal.follows),
  ]);
  const ahead = [...before]
    .sort((a, b) => Number(a.queued) - Number(b.queued) || a.startedAt - b.startedAt)
    .map(({ id }) => id);
  const caps = [goal, ...others.filter((other) => before.has(other) || other.settings.queue || other.queued)].map(
    ({ settings }) => settings.caps.costUsd ?? Infinity,
  );
  const total = caps.reduce((sum, cap) => sum + cap);
  return { place: ahead.length + 1, ahead, maxCostUsd: total === Infinity ? null : total };
}
