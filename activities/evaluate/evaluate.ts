import type { Outcome } from '../../workflows/state/after-report.js';
import { judge } from '../../workflows/state/decision.js';
import type { Evaluation, Verdict } from '../../workflows/state/evaluation.js';
import type { Evidence } from '../journal/entries.js';
import type { Journal } from '../journal/journal.js';
import type { Tool, Tools } from '../tools/tool.js';
import type { SharedWorkspace } from '../tools/workspace/shared-workspace.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import { AUDIT_TASK, isWorthAuditing } from './audit.js';
import type { AuditShell } from './audit-shell.js';
import type { Changes, ChangesBetween } from './changes.js';
import type { Checks } from './checks.js';
import type { Evaluator } from './evaluator.js';
import { diffTool } from './diffs/diff-tool.js';
import { outputTool } from './evaluator-tools.js';
import { withProjectNotes } from './project-context.js';
import type { ProtectedFiles } from './protect/protected-files.js';
import { MAX_NAMED, violationsIn } from './test-changes/violations.js';
import { verdictRequest } from './verdict.js';

interface Parts {
  journal: Journal;
  evaluator: Evaluator;
  /** Undefined if the audit is turned off. */
  audit: { evaluator: Evaluator; shell: AuditShell; tools: Tools } | undefined;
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
  const checks = await parts.checks.runOnFinalFiles();
  if (!Array.isArray(checks)) return checks;
  for (const path of checks.length > 0 ? await protectedFiles.changed(changes.files) : []) changedProtected.add(path);

  // After a crash or a late action of the user's, a turn is judged again. It must not count as a repeat of itself.
  const earlier = state.evaluation.last?.verdict.evaluation;
  const { repeated, checkTrend } = earlier?.turn === turn ? earlier : state.progress.compare(checks);
  const facts: Evaluation = {
    turn,
    revision: state.goal.revision,
    checks: checks.map((check) => check.result),
    changedProtected: [...changedProtected].slice(0, MAX_NAMED),
    ...violationsIn(changes, state.criteria ?? {}),
    verdict: null,
    evidence: {},
    waited: state.turn.waited,
    repeated,
    checkTrend,
  };
  const result = await verdictOn(facts, changes, parts);
  if ('kind' in result) return result;

  const cited = citedIn(result.answer, result.evidence);
  const standing = ({ isAnswer, current }: Evidence): Evaluation['evidence'][string] =>
    isAnswer ? 'answer' : current ? 'current' : 'stale';
  const evaluation: Evaluation = {
    ...facts,
    verdict: result.answer,
    ...(result.audited && { audited: true }),
    evidence: Object.fromEntries(cited.map((item) => [item.id, standing(item)])),
  };
  if (JSON.stringify(evaluation) === JSON.stringify(earlier)) return { kind: 'evaluated', evaluation };
  const ruling = judge(state.criteria?.criteria ?? [], evaluation);
  // A goal with only checks has no criteria to cite them for, but the report should show what the audit tried.
  const tried = result.audited ? state.evaluation.auditResults.flatMap(({ evidence }) => evidence ?? []) : [];
  const kept = [...new Set([...cited, ...tried])];
  journal.append({ type: 'evaluation', evaluation, ruling, cited: kept, testChanges: changes.tests.slice(0, 100) });
  return { kind: 'evaluated', evaluation };
}

/** The evaluator judges every turn that has something to judge. The audit has the last word on one that looks done. */
async function verdictOn(
  facts: Evaluation,
  changes: Changes,
  { journal: { state }, evaluator, audit, tools: fileTools }: Parts,
): Promise<{ answer: Verdict | null; evidence: Evidence[]; audited?: true } | Outcome> {
  const turnTools = [diffTool(changes), outputTool(state)];
  const isAuditDue = (verdict: Verdict | null): boolean =>
    isWorthAuditing({ ...facts, verdict }, changes.files.length > 0 || changes.hasIgnored);
  const hasCriteria = (state.criteria?.criteria.length ?? 0) > 0;
  const needsVerdict = hasCriteria || (changes.tests.length > 0 && !(audit && isAuditDue(null)));
  const first = needsVerdict
    ? await evaluator.ask(verdictRequest(state, changes, [...fileTools, ...turnTools]))
    : { answer: null, evidence: [] };
  if ('kind' in first || !audit || !isAuditDue(first.answer)) return first;

  const request = verdictRequest(
    state,
    changes,
    [...audit.tools, ...turnTools],
    withProjectNotes(AUDIT_TASK, state.context),
  );
  const last = await audit.evaluator.ask(request).finally(() => audit.shell.close());
  if ('kind' in last) return last.kind === 'out_of_budget' ? { ...last, forAudit: true } : last;
  // Whether work that looked done can be finished is for the next turn to find out.
  const verdict = last.answer.verdict === 'met' ? 'met' : 'not_met';
  return { ...last, answer: { ...last.answer, verdict }, audited: true };
}

function citedIn(verdict: Verdict | null, evidence: readonly Evidence[]): Evidence[] {
  const ids = new Set(verdict?.criteria.flatMap((criterion) => criterion.evidence));
  return evidence.filter(({ id }) => ids.has(id));
}
