// The audit is the evaluator once more, with a stronger model and a shell, before a goal may end as met.
import { hardFaultsIn } from '../../workflows/state/decision.js';
import type { Evaluation } from '../../workflows/state/evaluation.js';

export const AUDIT_TASK = `You are the last check before the goal ends. The work looks done on paper, so find out by running it: reading is not enough for what can be run. Your bash tool works in a throwaway copy of the workspace with its dependencies: build, edit and experiment there freely. Effects over the network do last, so start your own servers, on free ports, and change no existing service's data. You have about 30 replies; put independent calls in one, and stop once you know.

Try the condition's own examples, and cases that it implies and that the worker did not try. Look for inputs that are special-cased, stubs, parts left out, tests that were loosened or are no longer run, a stale build that the tests load, and behaviour lost when code was moved. To compare with the old code, use "git show HEAD:path", since git may be read-only. Where looks matter, take a screenshot, as with a headless browser, and read it. Where evidence is STALE, run the command again yourself, and cite that.

Refuse only for a part of the condition that is undone, or for a defect in the work that you can show. Then put in "missing" the exact command that shows it, with what it gave and what it should give. Never refuse for style or taste, for an input that the condition does not reasonably cover, or for a fault that was there before and lies outside the condition. A command that is refused to you, or that fails only because of this copy (where a folder cannot always be renamed), says nothing against the work.`;

/** Whether nothing but an audit stands between this turn and `met`. */
export function isWorthAuditing(evaluation: Evaluation, hasChangedFiles: boolean): boolean {
  const { verdict } = evaluation;
  if (hardFaultsIn(evaluation).length > 0) return false;
  return verdict
    ? verdict.verdict === 'met' || (verdict.verdict === 'not_met' && verdict.couldNotTell === true)
    : hasChangedFiles;
}
