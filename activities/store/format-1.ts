// The one migration from format 1, which version 0.1.0 wrote. Old files are translated as they are read, never rewritten.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NO_USAGE } from '../../workflows/state/goal.js';

type Json = Record<string, unknown>;

const ENTRY_TYPES: Record<string, string> = {
  grant: 'action',
  survey: 'project_context',
  thread: 'conversation',
  mend: 'fallback',
};
const ENTRY_FIELDS = {
  grant: 'action',
  survey: 'context',
  exhibits: 'evidence',
  exhibit: 'evidence',
  briefs: 'hasUpdates',
  fate: 'stop',
  mend: 'fallback',
};

/** A goal keeps the folder name that it began with, since a worker of its own version may still be reading it. */
export function actionsFolder(goalPath: string): string {
  const old = join(goalPath, 'grants');
  return existsSync(old) ? old : join(goalPath, 'actions');
}

export function upgradeAction(action: object): object {
  return renamed(action, { terms: 'settings' });
}

export function upgradeGoal(stored: object): object {
  const { settings, clock, usage, ...goal } = renamed(stored, { brief: 'settings', grantsRead: 'actionsRead' });
  const { revision, ...rest } = settings as Json;
  const { stoppedAt = 0, ...times } = clock as Json;
  const added = { hasNewRemarks: false, audited: false, summary: null, usage: { ...NO_USAGE, ...(usage as Json) } };
  // Until the first verdict, format 1 kept the baseline in place of the checks' results.
  const results = goal.turns === 0 && { checks: [], baseline: goal.checks };
  const unqueued = { queued: false, follows: null, stranded: null };
  return {
    ...goal,
    ...added,
    ...results,
    ...unqueued,
    settings: rest,
    revision,
    clock: { ...times, settledAt: stoppedAt, downtimeMs: 0 },
  };
}

export function upgradeEntry(stored: object): object {
  const entry = renamed(stored, ENTRY_FIELDS);
  const type = ENTRY_TYPES[String(entry.type)] ?? entry.type;
  switch (type) {
    case 'action':
      return { ...entry, type, action: upgradeAction(entry.action as Json) };
    case 'criteria':
      return { ...entry, criteria: renamed(entry.criteria as Json, { grant: 'action' }) };
    case 'approval':
      return { ...entry, hasOldWording: true };
    case 'call':
      return { ...entry, role: entry.tool === 'check' ? 'evaluator' : 'work' };
    case 'result': {
      const { text, ...result } = entry;
      return { ...result, content: [{ type: 'text', text }] };
    }
    case 'outcome': {
      const outcome = entry.outcome as Json;
      const kind = outcome.kind === 'beat_ended' ? 'loop_turn_ended' : outcome.kind;
      return {
        type,
        outcome: { ...outcome, kind, ...keptRefusal(outcome.evaluation as Json | undefined) },
        at: entry.at,
      };
    }
    default:
      return { ...entry, type };
  }
}

/** The names that a journal's lines of these types begin with in format 1. */
export function oldEntryTypes(types: readonly string[]): string[] {
  return Object.keys(ENTRY_TYPES).filter((old) => types.includes(ENTRY_TYPES[old] ?? ''));
}

/** Format 1 refused a turn that changed only tests. That rule is gone, but such a turn must not become `met` now. */
function keptRefusal(evaluation: Json | undefined): Json {
  const eased = (evaluation?.easedTests ?? []) as string[];
  if (eased.length === 0) return {};
  const verdict = evaluation?.verdict && { ...evaluation.verdict, testChanges: 'weakened' };
  return { evaluation: { ...evaluation, suspectTests: eased, verdict } };
}

function renamed(object: object, names: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [names[name] ?? name, value]));
}
