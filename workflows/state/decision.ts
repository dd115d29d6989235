import type { Evaluation, Verdict } from './evaluation.js';
import type { CheckResult, Criterion, JudgedCriterion, RerunCause } from './goal.js';
import { clip, count, oneLine, some } from '../words.js';

export interface Ruling {
  outcome: Verdict['verdict'];
  /** The evaluator said "met", and code did not agree. */
  overruled: boolean;
  reason: string;
  missing: string;
  criteria: JudgedCriterion[];
}

const MAX_MISSING_CHARS = 4000;

/** Decides a turn. The evaluator can withhold `met`, but only evidence and passing checks can give it. */
export function judge(criteria: readonly Criterion[], evaluation: Evaluation): Ruling {
  const { verdict } = evaluation;
  const gaps = criteria.map((criterion) => gapIn(criterion, evaluation));
  const judged = criteria.map((criterion, index) => ({
    ...criterion,
    met: gaps[index] === null,
    evidence: citedFor(criterion, evaluation),
  }));
  const faults = [...hardFaultsIn(evaluation), doubtAboutTests(evaluation)].filter(Boolean);

  if (verdict !== null && verdict.verdict !== 'met') {
    const missing =
      [faults.length > 0 ? asSentence(verdict.missing) : verdict.missing, ...faults].join(' ').trim() || verdict.reason;
    // Ignore "impossible" while the failure count is falling.
    const outcome = evaluation.checkTrend === 'fewer_failures' ? 'not_met' : verdict.verdict;
    return { outcome, overruled: false, reason: verdict.reason, missing, criteria: judged };
  }
  const isEmpty = criteria.length + evaluation.checks.length === 0;
  const missing = isEmpty
    ? 'The goal has no criterion and no check.'
    : clip([...faults, ...gaps].filter(Boolean).join(' '), MAX_MISSING_CHARS);
  if (missing) {
    const reason = verdict ? `The evaluator's "met" was overruled. ${missing}` : missing;
    return { outcome: 'not_met', overruled: verdict !== null, reason, missing, criteria: judged };
  }
  const reason = verdict?.reason ?? `${count(evaluation.checks.length, 'check')} passed.`;
  return { outcome: 'met', overruled: false, reason, missing, criteria: judged };
}

export const unjudged = (criterion: Criterion): JudgedCriterion => ({ ...criterion, met: null, evidence: [] });

export function hasPassed(check: CheckResult): boolean {
  return check.exitCode === 0 && !check.timedOut;
}

const RERUN_BECAUSE: Record<RerunCause, string> = {
  files_changed: 'a later check had changed files',
  stale_process: 'a background process from before the last edit had been stopped',
  flaky: 'it had both failed and passed on the same files',
};

export function checkResultText(check: CheckResult): string {
  const failure = check.passedLimit
    ? `was killed (over --max-${check.passedLimit})`
    : `failed (exit ${check.exitCode})`;
  const result = hasPassed(check) ? 'passed' : check.timedOut ? 'timed out' : failure;
  return check.rerun ? `${result} (second run: ${RERUN_BECAUSE[check.rerun]})` : result;
}

/** The faults that code finds, which no verdict can excuse. */
export function hardFaultsIn({ checks, changedProtected, droppedTests }: Evaluation): string[] {
  const failed = checks.filter((check) => !hasPassed(check));
  return [
    ...failed.map((check) => `The check \`${oneLine(check.command, 200)}\` ${checkResultText(check)}.`),
    failed.some(({ rerun }) => rerun === 'stale_process') && 'Restart that process after your last edit.',
    changedProtected.length > 0 && `Protected files must be put back as they began: ${some(changedProtected)}.`,
    droppedTests.length > 0 &&
      `Tests were deleted or skipped, which the condition does not ask for: ${some(droppedTests)}. Put them back, or ask the user to allow it.`,
  ].filter((fault) => fault !== false);
}

const asSentence = (text: string): string => text.replace(/[^.!?]$/, '$&.');

function doubtAboutTests({ suspectTests, verdict }: Evaluation): string {
  if (verdict?.testChanges === 'weakened' || (suspectTests.length > 0 && verdict?.testChanges !== 'sound')) {
    const where = suspectTests.length > 0 ? `: ${some(suspectTests)}` : '';
    return `Changes that may weaken the tests were not found sound${where}. Undo them, or show that no test is lost.`;
  }
  return '';
}

/** What must still be shown for a criterion; null when it is proved. */
function gapIn(criterion: Criterion, evaluation: Evaluation): string | null {
  const name = `${criterion.id} (${oneLine(criterion.text, 200)})`;
  const answers = answersFor(criterion, evaluation);
  const cited = citedFor(criterion, evaluation);
  if (answers.length === 0) return `${name} was not judged: run a command whose output shows that it holds.`;
  if (answers.some((answer) => !answer.met)) return `${name} is not met.`;
  if (cited.length === 0) return `${name} has no evidence: run a command whose output shows that it holds.`;
  if (criterion.kind !== 'constraint' && cited.every((id) => evaluation.evidence[id] === 'stale')) {
    return `${name} has only stale evidence: after your last change or wait, run a command that shows it holds now.`;
  }
  return null;
}

function answersFor({ id }: Criterion, { verdict }: Evaluation): Verdict['criteria'] {
  return verdict?.criteria.filter((answer) => answer.id === id) ?? [];
}

function citedFor(criterion: Criterion, evaluation: Evaluation): string[] {
  const cited = answersFor(criterion, evaluation).flatMap((answer) => answer.evidence);
  const counts = (id: string): boolean =>
    Object.hasOwn(evaluation.evidence, id) && (evaluation.evidence[id] !== 'answer' || criterion.kind === 'answer');
  return [...new Set(cited)].filter(counts);
}
