import { elapsedMs } from './clock.js';
import { checkResultText, hasPassed } from './decision.js';
import type {
  Approval,
  BaselineResult,
  PublicSettings,
  CheckResult,
  EndState,
  Goal,
  JudgedCriterion,
  Question,
  Usage,
} from './goal.js';
import { auditModelOf } from './goal.js';
import { nextTurnAt } from './next-move.js';

/** The states in which a goal goes on by itself. */
const RUNNING = ['queued', 'working', 'evaluating', 'waiting'] as const;
const NEEDS_PERSON = ['needs_approval', 'needs_answer', 'paused', 'blocked'] as const;

export type State = (typeof RUNNING)[number] | (typeof NEEDS_PERSON)[number] | EndState;

interface Waiting {
  cause: 'wait' | 'provider' | 'interval';
  reason: string;
  wakeAt: number;
  deadline?: number;
}

/** The one shape of the status query, the memo and `goal status --json`. Times are in epoch milliseconds. */
export interface Status
  extends Pick<PublicSettings, 'kind' | 'condition' | 'workspace' | 'caps' | 'model' | 'evaluatorModel'> {
  id: string;
  state: State;
  /** Set for a goal with a worktree of its own: its branch, the checkout that it came from, and that one's branch. */
  branch: string | null;
  checkout: string | null;
  baseBranch: string | null;
  /** The goal whose result it starts from. */
  after: string | null;
  /** Why it ended or is blocked; otherwise the evaluator's last reason. */
  reason: string | null;
  missing: string | null;
  /** The working model's own words, which prove nothing. */
  summary: string | null;
  auditModel: string | null;
  /** The last verdict was an audit's. */
  audited: boolean;
  turns: number;
  strikes: number;
  /** Whether the criteria and the checks' baseline are in. */
  prepared: boolean;
  criteria: JudgedCriterion[];
  /** A check that has not run after a turn has no result of its own, but it may have a `baseline`. */
  checks: (CheckResult | { command: string; baseline?: BaselineResult })[];
  /** The withheld variables that a failed baseline names, until that check passes. */
  checksLack: string[];
  usage: Usage;
  pending: Approval | Question | null;
  waiting: Waiting | null;
  startedAt: number;
  endedAt: number | null;
  elapsedMs: number;
  /** When `elapsedMs` was read. */
  asOf: number;
}

export function statusOf(goal: Goal, now: number): Status {
  const { kind, condition, workspace, caps, model, evaluatorModel, checks, worktree, after } = goal.settings;
  const state = stateOf(goal);
  return {
    id: goal.id,
    kind,
    state,
    condition,
    workspace,
    branch: worktree?.branch ?? null,
    checkout: worktree?.checkout ?? null,
    baseBranch: worktree?.baseBranch ?? null,
    after: after ?? null,
    reason: (goal.endedAt !== null && goal.ending?.reason) || (goal.blocked ?? goal.stranded ?? goal.reason),
    missing: goal.missing || null,
    audited: goal.audited,
    summary: goal.summary,
    turns: goal.turns,
    strikes: goal.strikes,
    prepared: goal.prepared === goal.revision,
    criteria: goal.criteria,
    checks: checks.map((command) => checkStatus(goal, command)),
    checksLack: lackedByChecks(goal),
    caps,
    usage: goal.usage,
    model,
    evaluatorModel,
    auditModel: auditModelOf(goal.settings),
    pending: goal.pending,
    waiting: state === 'waiting' ? waitingOf(goal) : null,
    startedAt: goal.startedAt,
    endedAt: goal.endedAt,
    elapsedMs: elapsedMs(goal, now),
    asOf: now,
  };
}

/** What stands in place of the result of a check that has none from after a turn. */
export function noResultText({ baseline }: { baseline?: BaselineResult }): string {
  return baseline ? `no result yet; its first run ${checkResultText(baseline)}` : 'not run yet';
}

export const isRunning = (state: State): boolean => RUNNING.some((running) => running === state);
export const needsPerson = (state: State): boolean => NEEDS_PERSON.some((held) => held === state);
export const hasEnded = (state: State): state is EndState => !isRunning(state) && !needsPerson(state);

export function stateOf(goal: Goal): State {
  if (goal.ending && goal.endedAt !== null) return goal.ending.state;
  if (goal.paused && !goal.busy) return 'paused';
  if (goal.blocked !== null || goal.stranded !== null) return 'blocked';
  if (goal.pending) return goal.pending.kind === 'approval' ? 'needs_approval' : 'needs_answer';
  // A goal that is paused in mid-step has given up its turn, but works until that step is done.
  if (goal.queued && !goal.paused) return 'queued';
  if (waitingOf(goal)) return 'waiting';
  return goal.stage === 'evaluate' ? 'evaluating' : 'working';
}

function checkStatus({ checks, baseline }: Goal, command: string): Status['checks'][number] {
  const first = baseline?.find((check) => check.command === command);
  return checks.find((check) => check.command === command) ?? { command, ...(first && { baseline: first }) };
}

function lackedByChecks({ baseline = [], checks, settings }: Goal): string[] {
  const passed = checks.filter(hasPassed).map(({ command }) => command);
  const failing = baseline.filter(({ command }) => settings.checks.includes(command) && !passed.includes(command));
  return [...new Set(failing.flatMap(({ withheld = [] }) => withheld))];
}

function waitingOf(goal: Goal): Waiting | null {
  if (goal.sleep) return goal.sleep;
  const wakeAt = nextTurnAt(goal);
  return wakeAt === null || goal.busy ? null : { cause: 'interval', reason: 'the next turn is not yet due', wakeAt };
}

/** Each completes a sentence that begins with the goal. */
export const STATE_PHRASES: Record<State, string> = {
  queued: 'is queued',
  working: 'is working',
  evaluating: 'is evaluating its last turn',
  waiting: 'is waiting',
  needs_approval: 'needs your approval',
  needs_answer: 'needs your answer',
  paused: 'is paused',
  blocked: 'is blocked',
  met: 'was met',
  finished: 'has finished',
  impossible: 'was found impossible',
  stalled: 'has stalled',
  turn_cap: 'reached its turn cap',
  time_cap: 'reached its time cap',
  cost_cap: 'reached its cost cap',
  cleared: 'was cleared',
  replaced: 'was replaced',
};
