// All that passes between the workflow and the rest. Anyone can reach Temporal's local server, so nothing that arrives
// through it is believed: signals and activity results only wake the workflow, which then reads the goal's folder.
import type { PublicAction } from './state/after-action.js';
import type { Report } from './state/after-report.js';
import type { Goal } from './state/goal.js';
import type { ActivityName } from './state/next-move.js';

export const WORKFLOW_TYPE = 'goal';
export const STATUS_QUERY = 'status';

export const SIGNALS = {
  /** Ends the goal. */
  clear: 'clear',
  /** There may be new actions in the goal's folder, or its turn in the queue may have come. */
  announce: 'announce',
  /** A new worker has started, so an activity under way died with the old one. */
  recover: 'recover',
} as const;

export const SEARCH_ATTRIBUTES = { state: 'GoalState', workspace: 'GoalWorkspace' } as const;

/** Only for the web UI to show. The goal's id is the workflow's id. */
export interface GoalInput {
  condition: string;
  workspace: string;
}

/** The id of the workflow's first run. Activities act only for the one that the goal's folder names. */
export type RunId = string;

export type Activities = Record<ActivityName, (run: RunId, move: number) => Promise<void>>;

/** These never leave the worker, so their results cannot be forged. Each gives null for a run that is not the goal's. */
export interface LocalActivities {
  /** The goal as its journal adds it up. */
  open(run: RunId): Promise<Goal | null>;
  /** The actions after this one, the report on a move if it is in, and the home's downtime so far. */
  read(
    run: RunId,
    actionsRead: number,
    move: number | null,
  ): Promise<{ actions: PublicAction[]; report?: Report; downtimeMs: number } | null>;
  /** Gives the ended goal. If the user has just acted so that no ending is due, it gives the goal to go on from. */
  end(run: RunId, goal: Goal, isCleared: boolean): Promise<Goal | null>;
}

export type GoalSinks = {
  folder: { publish(goal: Goal): void };
};
