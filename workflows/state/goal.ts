/** Null lifts a cap. */
export interface Caps {
  turns: number | null;
  timeMs: number | null;
  costUsd: number | null;
  /** Stands in for the cost cap where a model has no known price. */
  tokens: number | null;
  stall: number | null;
}

/** Where a goal that has a git worktree of its own came from. Its workspace is the worktree. */
export interface Worktree {
  branch: string;
  /** The user's checkout, from which it was started. */
  checkout: string;
  /** The commit that the checkout stood at, and its branch if it was on one. */
  base: string;
  baseBranch: string | null;
}

/** The settings that the workflow needs. Permissions are not among them: activities read those from the goal's folder. */
export interface PublicSettings {
  kind: 'goal' | 'loop';
  /** Empty for a goal with only checks. For a loop, its prompt. */
  condition: string;
  checks: string[];
  caps: Caps;
  everyMs: number | null;
  workspace: string;
  model: string;
  evaluatorModel: string;
  /** Null turns the audit off. Left out, it is the working model. */
  auditModel?: string | null;
  worktree?: Worktree;
  /** It takes turns with the other goals of its repository. */
  queue?: boolean;
  /** The id of the goal whose result it starts from. */
  after?: string;
}

export function auditModelOf({ kind, model, auditModel = model }: PublicSettings): string | null {
  return kind === 'goal' ? auditModel : null;
}

/** The goal with the results of checks that have run after a turn that has no verdict. */
export function withCheckResults(goal: Goal, results: readonly CheckResult[]): Goal {
  const known = [...results, ...goal.checks];
  return {
    ...goal,
    checks: goal.settings.checks.flatMap((wanted) => known.find(({ command }) => command === wanted) ?? []),
  };
}

export interface Criterion {
  id: string;
  text: string;
  /** An end state must hold now, a constraint must have held on the way, and an answer is given in the closing message. */
  kind: 'end_state' | 'constraint' | 'answer';
}

export interface JudgedCriterion extends Criterion {
  /** Null before the first verdict. */
  met: boolean | null;
  evidence: string[];
}

export interface CheckResult {
  command: string;
  exitCode: number;
  timedOut: boolean;
  durationMs: number;
  /** Set if it was killed for passing this limit. */
  passedLimit?: 'memory' | 'tmp';
  /** Set if it had passed and was run a second time, which this is the result of. */
  rerun?: RerunCause;
}

/** A check's first run, which says nothing of the work done since. */
export interface BaselineResult extends CheckResult {
  /** It failed, and its command or output names these variables, which commands do not get. */
  withheld?: string[];
}

export type RerunCause = 'files_changed' | 'stale_process' | 'flaky';

export interface RoleUsage {
  requests: number;
  /** Input that was neither read from the cache nor written to it. */
  inputTokens: number;
  cacheWriteTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  costUsd: number;
}

export interface Usage {
  work: RoleUsage;
  evaluator: RoleUsage;
  audit: RoleUsage;
  costUsd: number;
}

/** Something that the model or a check wants to do, and that the user must allow first. */
export interface Approval {
  kind: 'approval';
  id: string;
  category: string;
  operation: string;
  scope: string;
  /** What would be done, exactly: a command line or, for any other tool, its name and input. */
  command: string;
  cwd: string;
  outsideSandbox: boolean;
}

export interface Question {
  kind: 'question';
  id: string;
  question: string;
}

export interface Sleep {
  cause: 'wait' | 'provider';
  reason: string;
  wakeAt: number;
  /** When a wait gives up. */
  deadline?: number;
}

export type EndState =
  'met' | 'finished' | 'impossible' | 'stalled' | 'turn_cap' | 'time_cap' | 'cost_cap' | 'cleared' | 'replaced';

export interface Ending {
  state: EndState;
  reason: string;
}

interface Clock {
  bankedMs: number;
  /** Null while the clock is stopped. */
  runningSince: number | null;
  /** The time of the last event. A later event with an earlier time counts from here, so no time is counted twice. */
  settledAt: number;
  /** The home's downtime that is already left out. See `afterDowntime`. */
  downtimeMs: number;
}

/** All that the workflow knows. It is what the user's actions and the activities' reports add up to. */
export interface Goal {
  id: string;
  startedAt: number;
  settings: PublicSettings;
  /** The number of the action that last changed the condition, the checks, the protected files or the access. */
  revision: number;
  actionsRead: number;
  /** How many activities have ended. An activity that is asked for the same move again repeats its report. */
  moves: number;
  /** The `revision` for which the criteria and the baseline were last drawn up. */
  prepared: number | null;
  /** The user has said something since, which may add a criterion. */
  hasNewRemarks: boolean;
  criteria: JudgedCriterion[];
  /** The last results from after a turn. */
  checks: CheckResult[];
  baseline?: BaselineResult[];
  stage: 'between_turns' | 'work' | 'evaluate';
  /** An activity is under way. */
  busy: boolean;
  turns: number;
  turnStartedAt: number | null;
  /** When the next turn of a self-paced loop is due. */
  restUntil: number | null;
  /** Turns in a row with no progress. */
  strikes: number;
  reason: string | null;
  /** The last verdict was an audit's. */
  audited: boolean;
  missing: string | null;
  /** The working model's closing message of its last turn. */
  summary: string | null;
  usage: Usage;
  /** The work has used its share of the budget. What is left is only for judging it. */
  budgetSpent: boolean;
  clock: Clock;
  sleep: Sleep | null;
  pending: Approval | Question | null;
  blocked: string | null;
  paused: boolean;
  /** It must be admitted before it does anything more. */
  queued: boolean;
  /** The goal that must be met before this one is admitted. */
  follows: string | null;
  /** Why it cannot be admitted, when that goal has ended unmet. */
  stranded: string | null;
  ending: Ending | null;
  endedAt: number | null;
}

export const NO_ROLE_USAGE: RoleUsage = {
  requests: 0,
  inputTokens: 0,
  cacheWriteTokens: 0,
  cacheReadTokens: 0,
  outputTokens: 0,
  costUsd: 0,
};

export const NO_USAGE: Usage = { work: NO_ROLE_USAGE, evaluator: NO_ROLE_USAGE, audit: NO_ROLE_USAGE, costUsd: 0 };

export function newGoal(id: string, settings: PublicSettings, now: number, downtimeMs = 0): Goal {
  const queued = settings.queue === true || settings.after !== undefined;
  return {
    id,
    startedAt: now,
    settings,
    revision: 1,
    actionsRead: 1,
    moves: 0,
    prepared: null,
    hasNewRemarks: false,
    criteria: [],
    checks: [],
    stage: 'between_turns',
    busy: false,
    turns: 0,
    turnStartedAt: null,
    restUntil: null,
    strikes: 0,
    reason: null,
    audited: false,
    missing: null,
    summary: null,
    usage: NO_USAGE,
    budgetSpent: false,
    clock: { bankedMs: 0, runningSince: queued ? null : now, settledAt: now, downtimeMs },
    sleep: null,
    pending: null,
    blocked: null,
    paused: false,
    queued,
    follows: settings.after ?? null,
    stranded: null,
    ending: null,
    endedAt: null,
  };
}
