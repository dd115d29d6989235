import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { evaluate } from '../../activities/evaluate/evaluate.js';
import type { CallerSettings, GoalFolder } from '../../activities/home/goal-folder.js';
import { Mandate } from '../../activities/home/mandate.js';
import { withChanges } from '../../activities/home/terms.js';
import { Journal } from '../../activities/journal/journal.js';
import { Memory } from '../../activities/journal/memory.js';
import { boundsOf } from '../../activities/session/bounds.js';
import { Session } from '../../activities/session/session.js';
import { UserError } from '../../activities/system/user-error.js';
import type { Outcome } from '../../workflows/contract.js';
import { type CheckResult, NO_USAGE, type Usage } from '../../workflows/goal.js';
import { judge, type Ruling } from '../../workflows/judge.js';
import { withIdleWorkspace } from './idle-workspace.js';
import { goalIn } from './status.js';

export interface Verification extends Ruling {
  checks: CheckResult[];
  usage: Usage;
}

const PATIENCE_MS = 20_000;

/** Judges the workspace as it is now. It has a journal and a bill of its own, and leaves the goal as it was. */
export function verifyGoal(folder: GoalFolder, caller: CallerSettings): Promise<Verification> {
  return withIdleWorkspace(folder, 'verify', async () => {
    const { brief, prepared, turns } = goalIn(folder);
    if (brief.kind === 'loop') throw new UserError('A loop has no condition to verify.');
    if (prepared !== brief.revision) throw new UserError('This goal has no criteria yet. `goal resume` draws them up.');
    const session = await openSession(folder, caller);
    try {
      const task = { run: 'verify', move: 0, turn: Math.max(turns, 1), revision: brief.revision, lastChance: false };
      const giveUpAt = Date.now() + PATIENCE_MS;
      let outcome = await evaluate(session, task, 'verify');
      while (outcome.kind === 'sleep' && outcome.sleep.wakeAt < giveUpAt) {
        await sleep(outcome.sleep.wakeAt - Date.now());
        outcome = await evaluate(session, task, 'verify');
      }
      if (outcome.kind !== 'evaluated') throw new UserError(`No verdict could be had: ${obstacleIn(outcome)}`);
      const { criteria, ledger } = session.memory;
      return {
        ...judge(criteria?.criteria ?? [], outcome.evaluation),
        checks: outcome.evaluation.checks,
        usage: ledger.usage,
      };
    } finally {
      await session.close();
    }
  });
}

async function openSession(folder: GoalFolder, caller: CallerSettings): Promise<Session> {
  const mandate = new Mandate(folder);
  mandate.terms = withChanges(mandate.terms, { caps: { costUsd: null, tokens: null } });
  // The goal can be amended meanwhile. The verdict is on the settings that it began with.
  mandate.refresh = () => mandate;
  const memory = await Memory.of(folder.journal);
  memory.ledger.usage = NO_USAGE;
  memory.round.reset();
  memory.commands.outdate('it ran back then, and only the checks were run again');
  const path = folder.file('verify.jsonl');
  rmSync(path, { force: true });
  const journal = await Journal.open(path, folder.redactor(caller.env), memory);
  const controls = { signal: new AbortController().signal, interruption: () => undefined, show: () => undefined };
  const bounds = boundsOf(folder, mandate.terms, caller.env, 'verify-shell');
  return new Session(folder, mandate, journal, bounds, caller, controls);
}

function obstacleIn(outcome: Outcome): string {
  if (outcome.kind === 'blocked') return outcome.reason;
  if (outcome.kind === 'sleep') return `${outcome.sleep.reason}. Try again later.`;
  if (outcome.kind === 'needs_person' && outcome.pending.kind === 'approval') {
    return `the check \`${outcome.pending.command}\` needs approval (${outcome.pending.operation}). Run it yourself.`;
  }
  return outcome.kind;
}
