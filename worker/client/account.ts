import type { FileChange } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import type { Grant } from '../../activities/home/grants.js';
import { Mandate } from '../../activities/home/mandate.js';
import type { View } from '../../activities/home/view.js';
import type { Exhibit } from '../../activities/journal/entries.js';
import { JournalReader } from '../../activities/journal/read.js';
import { redactFields } from '../../activities/secrets/redact.js';
import type { TestChange } from '../../activities/tampering/test-changes.js';
import type { CheckResult } from '../../workflows/goal.js';
import { hasPassed } from '../../workflows/judge.js';
import { withSpan } from './span.js';
import { goalIn, localView } from './status.js';

export interface Round {
  turn: number;
  verdict: string;
  checks: number;
  checksPassed: number;
  reason: string;
}

/** What a report is made from. */
export interface Account {
  status: View;
  baseline: CheckResult[];
  protect: readonly string[];
  rounds: Round[];
  /** A turn has begun since the last verdict, so the files may have moved on from it. */
  unjudged: boolean;
  /** What the last verdict cited. */
  evidence: Exhibit[];
  testChanges: TestChange[];
  /** Null if the workspace cannot be read. */
  changes: FileChange[] | null;
  /** All that the user did after the start. */
  grants: Grant[];
  approvedAhead: string[];
  outside: string[];
}

export async function accountOf(folder: GoalFolder): Promise<Account> {
  const status = localView(folder);
  const changes = await withSpan(folder, undefined, (store, from, to) => store.changes(from, to)).catch(() => null);
  const rounds = new Map<number, Round>();
  const [approvedAhead, outside] = [new Set<string>(), new Set<string>()];
  const baseline = new Map<string, CheckResult>();
  const grants: Grant[] = [];
  let latest: Pick<Account, 'evidence' | 'testChanges'> = { evidence: [], testChanges: [] };
  for await (const entry of new JournalReader(folder.journal).entries(['evaluation', 'grant', 'call', 'check'])) {
    if (entry.type === 'grant' && entry.grant.kind !== 'start') grants.push(entry.grant);
    if (entry.type === 'call' && entry.allowed) approvedAhead.add(entry.what);
    if (entry.type === 'call' && entry.outside) outside.add(entry.what);
    if (entry.type === 'check' && entry.baseline) baseline.set(entry.result.command, entry.result);
    if (entry.type !== 'evaluation') continue;
    const { turn, checks } = entry.evaluation;
    const { outcome, overruled, reason } = entry.ruling;
    const verdict = overruled ? 'overruled' : outcome.replace('_', ' ');
    rounds.set(turn, { turn, verdict, checks: checks.length, checksPassed: checks.filter(hasPassed).length, reason });
    latest = { evidence: entry.cited, testChanges: entry.testChanges };
  }
  const account = {
    status,
    baseline: [...baseline.values()],
    protect: new Mandate(folder).terms.protect,
    rounds: [...rounds.values()],
    unjudged: status.kind === 'goal' && goalIn(folder).stage !== 'between_turns',
    ...latest,
    changes,
    grants,
    approvedAhead: [...approvedAhead],
    outside: [...outside],
  };
  return redactFields(account, folder.strictRedactor());
}
