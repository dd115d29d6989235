/** Null lifts a cap. */
export interface Caps {
  turns: number | null;
  timeMs: number | null;
  costUsd: number | null;
  /** Stands in for the cost cap where a model has no known price. */
  tokens: number | null;
  stall: number | null;
}

/** The part of the user's terms that the workflow needs. It grants nothing: activities read the goal's folder. */
export interface Brief {
  kind: 'goal' | 'loop';
  /** Empty for a goal with only checks. A loop's prompt. */
  condition: string;
  checks: string[];
  caps: Caps;
  everyMs: number | null;
  workspace: string;
  model: string;
  evaluatorModel: string;
  /** The number of the grant that last changed what "done" means. */
  revision: number;
}

export interface Criterion {
  id: string;
  text: string;
  /** An end state must hold now; a constraint must have held on the way. */
  kind: 'end_state' | 'constraint';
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
}

export interface Tally {
  requests: number;
  /** Input that was neither read from the cache nor written to it. */
  inputTokens: number;
  cacheWriteTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  costUsd: number;
}

export interface Usage {
  work: Tally;
  evaluator: Tally;
  costUsd: number;
}

export interface Approval {
  kind: 'approval';
  id: string;
  category: string;
  operation: string;
  scope: string;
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

export interface Clock {
  bankedMs: number;
  /** Null while the clock is stopped. */
  runningSince: number | null;
  stoppedAt?: number;
}

/** All that the workflow knows. It is carried through continue-as-new, and kept in the goal's folder for `resume`. */
export interface Goal {
  id: string;
  startedAt: number;
  brief: Brief;
  grantsRead: number;
  /** Outcomes taken so far. An activity that is asked for the same move again repeats its answer. */
  moves: number;
  /** The revision that has its criteria and baseline. */
  prepared: number | null;
  criteria: JudgedCriterion[];
  checks: CheckResult[];
  stage: 'between_turns' | 'work' | 'evaluate';
  /** An activity is under way. */
  busy: boolean;
  turns: number;
  turnStartedAt: number | null;
  /** A self-paced loop's next beat. */
  restUntil: number | null;
  strikes: number;
  reason: string | null;
  missing: string | null;
  usage: Usage;
  /** Only the held-back evaluation can still be paid for. */
  budgetSpent: boolean;
  clock: Clock;
  sleep: Sleep | null;
  pending: Approval | Question | null;
  blocked: string | null;
  paused: boolean;
  ending: Ending | null;
  endedAt: number | null;
}

export const NO_TALLY: Tally = {
  requests: 0,
  inputTokens: 0,
  cacheWriteTokens: 0,
  cacheReadTokens: 0,
  outputTokens: 0,
  costUsd: 0,
};

export const NO_USAGE: Usage = { work: NO_TALLY, evaluator: NO_TALLY, costUsd: 0 };

export function newGoal(id: string, brief: Brief, now: number): Goal {
  return {
    id,
    startedAt: now,
    brief,
    grantsRead: 1,
    moves: 0,
    prepared: null,
    criteria: [],
    checks: [],
    stage: 'between_turns',
    busy: false,
    turns: 0,
    turnStartedAt: null,
    restUntil: null,
    strikes: 0,
    reason: null,
    missing: null,
    usage: NO_USAGE,
    budgetSpent: false,
    clock: { bankedMs: 0, runningSince: now },
    sleep: null,
    pending: null,
    blocked: null,
    paused: false,
    ending: null,
    endedAt: null,
  };
}
