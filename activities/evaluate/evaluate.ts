import { isDeepStrictEqual } from 'node:util';
import type { Outcome, Task } from '../../workflows/contract.js';
import type { Evaluation, Verdict } from '../../workflows/evaluation.js';
import { hasPassed, judge } from '../../workflows/judge.js';
import type { Exhibit } from '../journal/entries.js';
import type { PastCheck } from '../journal/round-log.js';
import type { Session } from '../session/session.js';
import { MOST_NAMED, objectionsTo } from '../tampering/objections.js';
import { findTestChanges } from '../tampering/test-changes.js';
import { couldNotStart, runChecks } from './checks.js';
import type { Changes } from './evidence.js';
import { inquire } from './inquiry.js';
import { verdictInquiry } from './verdict.js';

const ASKS_FOR_A_PASS = /\b(pass(es|ing)?|green|succeeds?|exits? 0)\b/i;

/** Gathers what code can see of a round, and the evaluator's verdict on it. The workflow decides. */
export async function evaluate(session: Session, task: Task, checkpointName?: string): Promise<Outcome> {
  const outcome = await evaluateOnce(session, task, checkpointName);
  if (outcome.kind !== 'evaluated' || session.memory.round.last?.verdict.ruling.outcome !== 'met') return outcome;
  // The user may have changed a file meanwhile. Once more is enough: one who keeps typing must not keep the goal spending.
  await session.shared.catchUp({ afterHold: true });
  return session.memory.round.inDoubt ? evaluateOnce(session, task, checkpointName) : outcome;
}

async function evaluateOnce(session: Session, { turn, revision }: Task, checkpointName?: string): Promise<Outcome> {
  const { memory, terms, snapshots, journal } = session;
  if (terms.condition !== '' && (memory.criteria?.grant ?? 0) < session.mandate.conditionRevision) {
    return { kind: 'blocked', reason: 'Temporal asked for a verdict before the condition had its criteria.' };
  }
  const changes = await changesSinceStart(session, turn, checkpointName);
  // Before and after, because a check runs the model's code and could put a file back.
  const changedBefore = await snapshots.changedProtected(changes.files);
  const checks = await runChecks(session, { baseline: false });
  if (!Array.isArray(checks)) return checks;
  const changedProtected = new Set([
    ...changedBefore,
    ...(checks.length > 0 ? await snapshots.changedProtected(changes.files) : []),
  ]);

  const needsVerdict = terms.condition !== '' || changes.tests.length > 0;
  const result = needsVerdict
    ? await inquire(session, verdictInquiry(session, changes))
    : { answer: null, exhibits: [] };
  if ('kind' in result) return result;

  const cited = citedIn(result.answer, result.exhibits);
  // A crash or a late word from the user has a round judged again, and it must not be taken for its own repeat.
  const earlier = memory.round.last?.verdict.evaluation;
  const { repeated, checkTrend } = earlier?.turn === turn ? earlier : memory.novelty.compare(checks);
  const evaluation: Evaluation = {
    turn,
    revision,
    checks: checks.map((check) => check.result),
    changedProtected: [...changedProtected].slice(0, MOST_NAMED),
    ...objectionsTo({ ...changes, turned: turnedToPassing(session, checks) }, memory.criteria ?? {}),
    verdict: result.answer,
    evidence: Object.fromEntries(cited.map(({ id, current }) => [id, current ? 'current' : 'stale'])),
    waited: memory.turn.waited,
    repeated,
    checkTrend,
  };
  if (isDeepStrictEqual(evaluation, earlier)) return { kind: 'evaluated', evaluation };
  const ruling = judge(memory.criteria?.criteria ?? [], evaluation);
  journal.append({ type: 'evaluation', evaluation, ruling, cited, testChanges: changes.tests.slice(0, 100) });
  return { kind: 'evaluated', evaluation };
}

async function changesSinceStart({ snapshots, terms }: Session, turn: number, name?: string): Promise<Changes> {
  const to = (await snapshots.ofRound(turn, name)).commit;
  const from = await snapshots.store.withoutGoal((await snapshots.start()).commit, to);
  const files = await snapshots.store.changes(from, to);
  return { from, to, files, tests: await findTestChanges(snapshots.store, from, to, files, terms.checks) };
}

function citedIn(verdict: Verdict | null, exhibits: readonly Exhibit[]): Exhibit[] {
  const ids = new Set(verdict?.criteria.flatMap(({ evidence }) => evidence));
  return exhibits.filter(({ id }) => ids.has(id));
}

/** Without checks there is no baseline, and the condition's own wish for a pass stands in. */
function turnedToPassing({ terms, memory }: Session, checks: readonly PastCheck[]): string[] {
  if (checks.length === 0) return ASKS_FOR_A_PASS.test(terms.condition) ? [terms.condition] : [];
  const failed = memory.round.baseline.filter((check) => !hasPassed(check.result) && !couldNotStart(check));
  const passing = checks.filter(({ result }) => hasPassed(result)).map(({ result }) => result.command);
  return passing.filter((command) => failed.some(({ result }) => result.command === command));
}
