import type { FileChange } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import { type Action, readSettings } from '../../activities/store/actions.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import type { Evidence, TestChange } from '../../activities/journal/entries.js';
import { JournalReader } from '../../activities/journal/read.js';
import { redactFields } from '../../activities/sandbox/secrets/redact.js';
import type { CheckResult } from '../../workflows/state/goal.js';
import { hasPassed } from '../../workflows/state/decision.js';
import { inWords } from '../../workflows/words.js';
import { withSpan } from './checkpoints.js';
import { type AskedQuestion, Questions } from './questions.js';
import { goalIn, localStatus } from './status.js';

interface JudgedTurn {
  turn: number;
  verdict: string;
  audited: boolean;
  checks: number;
  checksPassed: number;
  reason: string;
}

/** What a report is made from. `report --json` prints it, so its names must stay. */
export interface ReportData {
  status: FullStatus;
  baseline: CheckResult[];
  protect: readonly string[];
  rounds: JudgedTurn[];
  /** A turn has begun since the last verdict, so the files may have moved on from it. */
  unjudged: boolean;
  /** What the last verdict cited. */
  evidence: Evidence[];
  testChanges: TestChange[];
  /** Null if the workspace cannot be read. */
  changes: FileChange[] | null;
  /** All that the user did after the start. */
  grants: Action[];
  questions: AskedQuestion[];
  approvedAhead: string[];
  outside: string[];
}

export async function reportDataOf(folder: GoalFolder): Promise<ReportData> {
  const status = localStatus(folder);
  const changes = await withSpan(folder, undefined, (store, from, to) => store.changes(from, to)).catch(() => null);
  const turns = new Map<number, JudgedTurn>();
  const [approvedAhead, outside] = [new Set<string>(), new Set<string>()];
  const baseline = new Map<string, CheckResult>();
  const actions: Action[] = [];
  let hasWorkBegun = false;
  let latest: Pick<ReportData, 'evidence' | 'testChanges'> = { evidence: [], testChanges: [] };
  const questions = new Questions();
  const entries = new JournalReader(folder.journal).entries(['evaluation', 'action', 'call', 'check', 'question']);
  for await (const entry of entries) {
    questions.take(entry);
    if (entry.type === 'action' && entry.action.kind !== 'start') actions.push(entry.action);
    if (entry.type === 'call' && entry.allowed) approvedAhead.add(entry.what);
    if (entry.type === 'call' && entry.outside) outside.add(entry.what);
    if (entry.type === 'call' && entry.role === 'work') hasWorkBegun = true;
    if (entry.type === 'check' && entry.baseline && !hasWorkBegun) baseline.set(entry.result.command, entry.result);
    if (entry.type !== 'evaluation') continue;
    const { turn, checks, audited = false } = entry.evaluation;
    const { outcome, overruled, reason } = entry.ruling;
    const verdict = overruled ? 'overruled' : inWords(outcome);
    turns.set(turn, {
      turn,
      verdict,
      audited,
      checks: checks.length,
      checksPassed: checks.filter(hasPassed).length,
      reason,
    });
    latest = { evidence: entry.cited, testChanges: entry.testChanges };
  }
  const data = {
    status,
    baseline: [...baseline.values()],
    protect: readSettings(folder.path).protect,
    rounds: [...turns.values()],
    unjudged: status.kind === 'goal' && goalIn(folder).stage !== 'between_turns',
    ...latest,
    changes,
    grants: actions,
    questions: questions.all,
    approvedAhead: [...approvedAhead],
    outside: [...outside],
  };
  return redactFields(data, strictly(redactorFor(folder)));
}
