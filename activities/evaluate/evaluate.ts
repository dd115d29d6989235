import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '../../workflows/state/after-report.js';
import { hasPassed, judge } from '../../workflows/state/decision.js';
import type { Evaluation, Verdict } from '../../workflows/state/evaluation.js';
import type { Evidence } from '../journal/entries.js';
import type { PastCheck } from '../journal/evaluation-log.js';
import type { Journal } from '../journal/journal.js';
import type { JournalState } from '../journal/state.js';
import type { Tool } from '../tools/tool.js';
import type { SharedWorkspace } from '../tools/workspace/shared-workspace.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import type { ChangesBetween } from './changes.js';
import { type Checks, couldNotStart } from './checks.js';
import type { Evaluator } from './evaluator.js';
import { diffTool } from './diffs/diff-tool.js';
import { outputTool } from './evaluator-tools.js';
import type { ProtectedFiles } from './protect/protected-files.js';
import { MAX_NAMED, violationsIn } from './test-changes/violations.js';
import { verdictRequest } from './verdict.js';

interface Parts {
  journal: Journal;
  evaluator: Evaluator;
  /** The evaluator's tools for reading the workspace. */
  tools: Tool[];
  checks: Checks;
  protectedFiles: ProtectedFiles;
  checkpoints: TurnCheckpoints;
  changesBetween: ChangesBetween;
  shared: SharedWorkspace;
}

/** The turn to judge, and the name of its checkpoint if that is not the usual one. */
export interface Judged {
  turn: number;
  checkpoint?: string;
}

const ASKS_FOR_A_PASS = /\b(pass(es|ing)?|green|succeeds?|exits? 0)\b/i;

/** Gathers what code can see of a turn, and the evaluator's verdict on it. The workflow decides. */
export async function evaluate(parts: Parts, judged: Judged): Promise<Outcome> {
  const { evaluation } = parts.journal.state;
  const outcome = await evaluateOnce(parts, judged);
  if (outcome.kind !== 'evaluated' || evaluation.last?.verdict.ruling.outcome !== 'met') return outcome;
  // The user may have changed a file during the evaluation. It is repeated only once, or their typing could use up the
  // budget.
  await parts.shared.catchUp({ afterHold: true });
  return evaluation.inDoubt ? evaluateOnce(parts, judged) : outcome;
}

async function evaluateOnce(parts: Parts, { turn, checkpoint }: Judged): Promise<Outcome> {
  const { journal, checkpoints, protectedFiles } = parts;
  const { state } = journal;
  const [start, end] = [await checkpoints.start(), await checkpoints.toJudge(turn, checkpoint)];
  const changes = await parts.changesBetween(start.commit, end.commit);
  // Before and after the checks, because a check runs the model's code and could put a file back.
  const changedProtected = new Set(await protectedFiles.changed(changes.files));
  const checks = await parts.checks.run({ baseline: false });
  if (!Array.isArray(checks)) return checks;
  for (const path of checks.length > 0 ? await protectedFiles.changed(changes.files) : []) changedProtected.add(path);

  const needsVerdict = state.goal.settings.condition !== '' || changes.tests.length > 0;
  const result = needsVerdict
    ? await parts.evaluator.ask(verdictRequest(state, changes, [...parts.tools, diffTool(changes), outputTool(state)]))
    : { answer: null, evidence: [] };
  if ('kind' in result) return result;

  const cited = citedIn(result.answer, result.evidence);
  // After a crash or a late action of the user's, a turn is judged again. It must not count as a repeat of itself.
  const earlier = state.evaluation.last?.verdict.evaluation;
  const { repeated, checkTrend } = earlier?.turn === turn ? earlier : state.progress.compare(checks);
  const evaluation: Evaluation = {
    turn,
    revision: state.goal.revision,
    checks: checks.map((check) => check.result),
    changedProtected: [...changedProtected].slice(0, MAX_NAMED),
    ...violationsIn({ ...changes, turned: turnedToPassing(state, checks) }, state.criteria ?? {}),
    verdict: result.answer,
    evidence: Object.fromEntries(cited.map(({ id, current }) => [id, current ? 'current' : 'stale'])),
    waited: state.turn.waited,
    repeated,
    checkTrend,
  };
  if (isDeepStrictEqual(evaluation, earlier)) return { kind: 'evaluated', evaluation };
  const ruling = judge(state.criteria?.criteria ?? [], evaluation);
  journal.append({ type: 'evaluation', evaluation, ruling, cited, testChanges: changes.tests.slice(0, 100) });
  return { kind: 'evaluated', evaluation };
}

function citedIn(verdict: Verdict | null, evidence: readonly Evidence[]): Evidence[] {
  const ids = new Set(verdict?.criteria.flatMap((criterion) => criterion.evidence));
  return evidence.filter(({ id }) => ids.has(id));
}

/** The checks that failed at the start and pass now. A goal without checks counts if its condition asks for a pass. */
function turnedToPassing(state: JournalState, checks: readonly PastCheck[]): string[] {
  const { settings } = state.goal;
  if (checks.length === 0) return ASKS_FOR_A_PASS.test(settings.condition) ? [settings.condition] : [];
  const failed = state.evaluation.baseline.filter((check) => !hasPassed(check.result) && !couldNotStart(check));
  const passing = checks.filter(({ result }) => hasPassed(result)).map(({ result }) => result.command);
  return passing.filter((command) => failed.some(({ result }) => result.command === command));
}
