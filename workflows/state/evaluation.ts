import type { CheckResult } from './goal.js';

/** The evaluator's answer. It is advice: `judge` decides. */
export interface Verdict {
  criteria: { id: string; met: boolean; evidence: string[] }[];
  verdict: 'met' | 'not_met' | 'impossible';
  missing: string;
  sameMissing: boolean;
  progressed: boolean;
  reason: string;
  testChanges?: 'none' | 'sound' | 'weakened' | 'could_not_tell';
  /** It found nothing wrong, but the evidence was not enough. */
  couldNotTell?: boolean;
}

/** What code saw of a turn, beside what the evaluator said of it. */
export interface Evaluation {
  turn: number;
  revision: number;
  checks: CheckResult[];
  changedProtected: string[];
  /** Tests deleted or skipped, although the condition asks for no such thing. */
  droppedTests: string[];
  /** Changes that may have weakened a check, which the evaluator must find sound. */
  suspectTests: string[];
  /** The audit's, if there was one. Null when the goal has only checks and no model was asked. */
  verdict: Verdict | null;
  audited?: true;
  /** The cited evidence that exists. `current` evidence can prove an end state, and an `answer` only itself. */
  evidence: Record<string, 'current' | 'stale' | 'answer'>;
  /** The turn's files, refs and output had all been seen before. */
  repeated: boolean;
  /** The checks' output, against earlier runs. `silent` checks say nothing to compare. */
  checkTrend: 'fewer_failures' | 'new' | 'same' | 'silent';
  waited: boolean;
}
