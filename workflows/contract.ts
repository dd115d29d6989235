import type { Evaluation } from './evaluation.js';
import type { Approval, Brief, CheckResult, Criterion, Ending, Goal, Question, Sleep, Usage } from './goal.js';

export const WORKFLOW_TYPE = 'goal';
export const STATUS_QUERY = 'status';

/** Signals carry nothing. Anyone who can reach Temporal can send one, so none of them may grant power. */
export const SIGNALS = {
  /** Ends the goal. */
  clear: 'clear',
  /** There may be new grants in the goal's folder. */
  announce: 'announce',
  /** A new worker has started, so an activity under way died with the old one. */
  recover: 'recover',
} as const;

export const SEARCH_ATTRIBUTES = { state: 'GoalState', workspace: 'GoalWorkspace' } as const;

/** The goal's id is the workflow's id. */
export interface GoalInput {
  /** These two are only for the web UI to show. */
  condition?: string;
  workspace?: string;
  /** Heeded only after a continue-as-new. */
  carried?: Goal;
}

export type GrantKind =
  'start' | 'resume' | 'pause' | 'amend' | 'say' | 'approve' | 'deny' | 'restore' | 'clear' | 'replace';

/** What the workflow is told of the grants that it has not read. */
export interface News {
  brief: Brief;
  /** `allows` is set on one that changes the allow list. */
  grants: { number: number; kind: GrantKind; at: number; allows?: boolean }[];
}

export type Outcome =
  | { kind: 'prepared'; revision: number; criteria: Criterion[]; baseline: CheckResult[] }
  | { kind: 'turn_ended'; budgetSpent: boolean }
  | { kind: 'beat_ended'; waited: boolean; budgetSpent: boolean; loopEnded: string | null }
  | { kind: 'evaluated'; evaluation: Evaluation }
  /** Stopped between steps, with nothing lost: read the grants, then call again. */
  | { kind: 'interrupted' }
  | { kind: 'needs_person'; pending: Approval | Question }
  | { kind: 'sleep'; sleep: Sleep }
  | { kind: 'blocked'; reason: string }
  | { kind: 'out_of_budget' };

export interface Report {
  outcome: Outcome;
  /** Absent when the journal could not be read. */
  usage?: Usage;
  /** How many grants the activity had read. */
  grantsRead: number;
  /** How long the activity ran on while a pause had stopped the goal's clock. */
  overtimeMs?: number;
}

/** The first run of the workflow, which must be the one that the goal's folder names. */
export interface Caller {
  run: string;
}

export interface Task extends Caller {
  move: number;
  turn: number;
  revision: number;
  /** One more round without progress ends the goal. */
  lastChance: boolean;
}

/** A report names its task, so that a copy of it cannot pass for the answer to another. */
export interface Answer {
  task: Task;
  report: Report;
}

export interface Activities {
  prepare(task: Task): Promise<Answer>;
  work(task: Task): Promise<Answer>;
  /** Tries a wait's command once, or ends the wait. */
  poll(task: Task): Promise<Answer>;
  evaluate(task: Task): Promise<Answer>;
}

export type Closing =
  | { kind: 'closed'; goal: Goal }
  | { kind: 'unread_grants' }
  | { kind: 'unproven' }
  /** The folder names another run. */
  | { kind: 'revoked' };

export interface LocalActivities {
  /** The goal as its folder has it, or null if the folder grants this run nothing. */
  open(caller: Caller): Promise<Goal | null>;
  /** Null if the folder no longer names this run. */
  readGrants(caller: Caller, after: number): Promise<News | null>;
  /** Stops the goal's request and processes, and puts the ending on record. */
  close(caller: Caller, goal: Goal & { ending: Ending }): Promise<Closing>;
}

export type GoalSinks = {
  folder: { publish(goal: Goal): void };
};
