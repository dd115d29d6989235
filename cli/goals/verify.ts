import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Journal } from '../../activities/journal/journal.js';
import { JournalState } from '../../activities/journal/state.js';
import { Resources } from '../../activities/runtime/resources.js';
import { wire } from '../../activities/runtime/wiring.js';
import { freePrivateTmp } from '../../activities/sandbox/shell/private-tmp.js';
import { type Action, readActions, settingsAfter } from '../../activities/store/actions.js';
import type { Caller, GoalFolder } from '../../activities/store/goal-folder.js';
import { redactorFor } from '../../activities/store/redactors.js';
import { sandboxPolicyOf } from '../../activities/store/sandbox-policy.js';
import type { Control } from '../../activities/tools/control.js';
import { UserError } from '../../activities/util/user-error.js';
import type { Outcome } from '../../workflows/state/after-report.js';
import { type CheckResult, type Usage } from '../../workflows/state/goal.js';
import { judge, type Ruling } from '../../workflows/state/decision.js';
import type { Evaluation } from '../../workflows/state/evaluation.js';
import { inWords } from '../../workflows/words.js';
import { withIdleWorkspace } from './idle-workspace.js';
import { goalIn } from './status.js';

interface Verification extends Ruling {
  checks: CheckResult[];
  usage: Usage;
}

const PATIENCE_MS = 20_000;

const UNINTERRUPTED: Control = {
  signal: new AbortController().signal,
  interruption: () => undefined,
  doing: () => undefined,
};

/** Judges the workspace as it is now. It has a journal and a bill of its own, and leaves the goal as it was. */
export function verifyGoal(folder: GoalFolder, caller: Caller): Promise<Verification> {
  return withIdleWorkspace(folder, 'verify', async () => {
    const { settings, prepared, revision, turns } = goalIn(folder);
    if (settings.kind === 'loop') throw new UserError('A loop has no condition to verify.');
    if (prepared !== revision) throw new UserError('This goal has no criteria yet. `goal resume` works them out.');

    const actions = withoutBudget(readActions(folder.path));
    const redact = redactorFor(folder, caller.env);
    rmSync(folder.file('verify.jsonl'), { force: true });
    const journal = await Journal.open(
      folder.file('verify.jsonl'),
      redact,
      await JournalState.of(folder.journal, folder.id),
    );
    const policy = sandboxPolicyOf(folder, settingsAfter(actions), caller.env, 'verify-shell');
    const resources = new Resources(folder, journal, caller, settingsAfter(actions), policy);
    try {
      journal.append({ type: 'verify' });
      const wired = wire(resources, actions, redact, UNINTERRUPTED);
      const evaluation = await patiently(() => wired.evaluate({ turn: Math.max(turns, 1), checkpoint: 'verify' }));
      const { criteria, usage } = journal.state;
      return { ...judge(criteria?.criteria ?? [], evaluation), checks: evaluation.checks, usage };
    } finally {
      await resources.close();
      freePrivateTmp([policy.folder, `${policy.folder}-audit`]);
      await journal.close();
    }
  });
}

/** A goal that has spent its budget can still be verified. This amendment is never stored. */
function withoutBudget(actions: Action[]): Action[] {
  const changes = { caps: { costUsd: null, tokens: null } };
  return [...actions, { kind: 'amend', changes, number: actions.length + 1, at: Date.now() }];
}

/** Waits out a short fault of the provider's. */
async function patiently(evaluate: () => Promise<Outcome>): Promise<Evaluation> {
  for (const giveUpAt = Date.now() + PATIENCE_MS; ; ) {
    const outcome = await evaluate();
    if (outcome.kind === 'evaluated') return outcome.evaluation;
    if (outcome.kind !== 'sleep' || outcome.sleep.wakeAt >= giveUpAt)
      throw new UserError(`The workspace could not be judged: ${obstacleIn(outcome)}`);
    await sleep(outcome.sleep.wakeAt - Date.now());
  }
}

function obstacleIn(outcome: Outcome): string {
  if (outcome.kind === 'blocked') return outcome.reason;
  if (outcome.kind === 'sleep') return `${outcome.sleep.reason}. Try again later.`;
  if (outcome.kind === 'needs_person' && outcome.pending.kind === 'approval') {
    return `the check \`${outcome.pending.command}\` needs approval (${outcome.pending.operation}). Run it yourself.`;
  }
  return inWords(outcome.kind);
}
