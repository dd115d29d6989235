import type { CheckResult } from './goal.js';

/** The evaluator's answer. It is advice: `judge` decides. */
export interface Verdict {
  criteria: { id: string; met: boolean; evidence: string[] }[];
  verdict: 'met' | 'not_met' | 'impossible';
  missing: string;
  sameMissing: boolean;
  progressed: boolean;
  reason: string;
  testChanges?: 'none' | 'sound' | 'weakened';
}

/** What code saw of a turn, beside what the evaluator said of it. */
export interface Evaluation {
  turn: number;
  revision: number;
  checks: CheckResult[];
  changedProtected: string[];
  /** Tests deleted or skipped, although the condition asks for no such thing. */
  droppedTests: string[];
  /** Changes to tests or their runner that alone made a failing check pass, although they are not the goal's job. */
  easedTests: string[];
  /** Changes that may have weakened a check, which the evaluator must find sound. */
  suspectTests: string[];
  /** Null when the goal has only checks and no test changed. */
  verdict: Verdict | null;
  /** The cited evidence that exists. `current` evidence can prove an end state. */
  evidence: Record<string, 'current' | 'stale'>;
  /** The turn's files, refs and output had all been seen before. */
  repeated: boolean;
  /** The checks' output, against earlier runs. `silent` checks say nothing to compare. */
  checkTrend: 'fewer_failures' | 'new' | 'same' | 'silent';
  waited: boolean;
}
