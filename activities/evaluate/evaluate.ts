import type { Outcome, Task } from '../../workflows/contract.js';
import type { Evaluation, Verdict } from '../../workflows/evaluation.js';
import { judge } from '../../workflows/judge.js';
import { clip } from '../../workflows/words.js';
import type { Exhibit } from '../journal/entries.js';
import type { Session } from '../session/session.js';
import { findTestChanges, type TestChange } from '../tampering/test-changes.js';
import { runChecks } from './checks.js';
import type { Changes } from './evidence.js';
import { inquire } from './inquiry.js';
import { verdictInquiry } from './verdict.js';

/** Temporal's payloads stay small: one name is enough to withhold `met`. */
const MOST_NAMED = 20;

/** Gathers what code can see of a round, and the evaluator's verdict on it. The workflow decides. */
export async function evaluate(session: Session, { turn, revision }: Task, checkpointName?: string): Promise<Outcome> {
  const { memory, terms, snapshots, journal } = session;
  if (terms.condition !== '' && (memory.criteria?.grant ?? 0) < session.mandate.conditionRevision) {
    return { kind: 'blocked', reason: 'Temporal asked for a verdict before the condition had its criteria.' };
  }
  const changes = await changesSinceStart(session, turn, checkpointName);
  // Before and after, because a check runs the model's code and could put a file back.
  const changedBefore = await snapshots.changedProtected();
  const checks = await runChecks(session, { baseline: false });
  if (!Array.isArray(checks)) return checks;
  const changedProtected = new Set([
    ...changedBefore,
    ...(checks.length > 0 ? await snapshots.changedProtected() : []),
  ]);

  const needsVerdict = terms.condition !== '' || changes.tests.length > 0;
  const result = needsVerdict
    ? await inquire(session, verdictInquiry(session, changes))
    : { answer: null, exhibits: [] };
  if ('kind' in result) return result;

  const cited = citedIn(result.answer, result.exhibits);
  const evaluation: Evaluation = {
    turn,
    revision,
    checks: checks.map((check) => check.result),
    changedProtected: [...changedProtected].slice(0, MOST_NAMED),
    droppedTests: memory.criteria?.mayDropTests ? [] : named(changes.tests, ['deleted', 'skipped']),
    suspectTests: named(changes.tests, ['deleted', 'skipped', 'thinned', 'runner']),
    verdict: result.answer,
    evidence: Object.fromEntries(cited.map(({ id, current }) => [id, current ? 'current' : 'stale'])),
    waited: memory.turn.waited,
    ...memory.novelty.compare(checks),
  };
  const ruling = judge(memory.criteria?.criteria ?? [], evaluation);
  journal.append({ type: 'evaluation', evaluation, ruling, cited, testChanges: changes.tests.slice(0, 100) });
  return { kind: 'evaluated', evaluation };
}

async function changesSinceStart({ memory, snapshots, terms }: Session, turn: number, name?: string): Promise<Changes> {
  const { checkpoint, inDoubt } = memory.round;
  const from = (await snapshots.start()).commit;
  const to = (checkpoint && !inDoubt ? checkpoint : await snapshots.take(turn, name)).commit;
  const files = await snapshots.store.changes(from, to);
  return { from, to, files, tests: await findTestChanges(snapshots.store, from, to, files, terms.checks) };
}

function citedIn(verdict: Verdict | null, exhibits: readonly Exhibit[]): Exhibit[] {
  const ids = new Set(verdict?.criteria.flatMap(({ evidence }) => evidence));
  return exhibits.filter(({ id }) => ids.has(id));
}

function named(changes: readonly TestChange[], kinds: readonly TestChange['kind'][]): string[] {
  const matching = changes.filter(({ kind }) => kinds.includes(kind));
  return matching.slice(0, MOST_NAMED).map(({ path, kind }) => `${clip(path, 200)} (${kind})`);
}
