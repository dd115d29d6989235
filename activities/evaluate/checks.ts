import type { Outcome } from '../../workflows/state/after-report.js';
import { hasPassed } from '../../workflows/state/decision.js';
import type { RerunCause } from '../../workflows/state/goal.js';
import { duration } from '../../workflows/words.js';
import type { PastCheck } from '../journal/evaluation-log.js';
import type { Journal } from '../journal/journal.js';
import type { CommandResult, Shell } from '../sandbox/shell/types.js';
import type { Settings } from '../store/settings.js';
import type { Approvals } from '../tools/approvals/approvals.js';
import { CANNOT_START } from '../tools/commands.js';
import type { Control } from '../tools/control.js';
import type { SharedWorkspace } from '../tools/workspace/shared-workspace.js';

/** The shell's exit code for a program that it may not run. */
const NOT_RUN = 126;
/** Matches a syntax error in the check itself, but not one in a script that the check runs. */
const BAD_SYNTAX = /^\S*: (-c|eval): line \d+: (syntax error|unexpected EOF)/;

/** Runs the user's checks. The first checkpoint must be in, since a check can change files. */
export class Checks {
  constructor(
    private readonly journal: Journal,
    private readonly settings: Pick<Settings, 'checks' | 'cwd' | 'checkTimeoutMs'>,
    private readonly approvals: Approvals,
    private readonly shell: Shell,
    private readonly shared: SharedWorkspace,
    private readonly control: Control,
  ) {}

  /** Runs the checks after a turn. A pass that may not hold on the final files is run again, once for each cause. */
  async runOnFinalFiles(): Promise<PastCheck[] | Outcome> {
    for (;;) {
      const results = await this.run({ baseline: false });
      if (!Array.isArray(results) || !results.every(({ result }) => hasPassed(result))) return results;
      const doubt = await this.doubtAbout(results);
      if (!doubt) return results;
      this.journal.append({
        type: 'rerun',
        cause: doubt.cause,
        commands: doubt.checks.map(({ result }) => result.command),
      });
      if (doubt.cause === 'stale_process') await this.shell.stopBackground();
    }
  }

  /** Runs those that have no result yet, and returns all results in the user's order. */
  async run({ baseline }: { baseline: boolean }): Promise<PastCheck[] | Outcome> {
    const { evaluation, goal } = this.journal.state;
    const past = (): PastCheck[] => (baseline ? evaluation.baseline : evaluation.checks);
    const results: PastCheck[] = [];
    // The journal's copy of each check is the one without secrets, by which its results are known.
    for (const [index, shown] of goal.settings.checks.entries()) {
      const known = past().find(({ result }) => result.command === shown);
      const outcome = known ? undefined : (this.control.interruption() ?? (await this.runOne(index, shown, baseline)));
      if (outcome) return outcome;
      // The new result is taken by its position: a secret that became known while the check ran has changed its name.
      results.push(...(known ? [known] : past().slice(-1)));
    }
    return results;
  }

  private async doubtAbout(passed: PastCheck[]): Promise<{ cause: RerunCause; checks: PastCheck[] } | undefined> {
    if (passed.length === 0) return undefined;
    const { evaluation, commands } = this.journal.state;
    const startedAt = await this.shell.backgroundSince();
    const lastToWrite = passed.findLastIndex(({ trees }) => trees && trees[0] !== trees[1]);
    const doubts: { cause: RerunCause; checks: PastCheck[] }[] = [
      {
        cause: 'stale_process',
        checks: startedAt !== undefined && commands.hasChangesSinceCommandAt(startedAt) ? passed : [],
      },
      { cause: 'flaky', checks: passed.filter((check) => evaluation.hasFailedOnSameFiles(check)) },
      { cause: 'files_changed', checks: passed.slice(0, Math.max(0, lastToWrite)) },
    ];
    return doubts.find(
      ({ cause, checks }) => checks.length > 0 && !evaluation.reruns.some((done) => done.cause === cause),
    );
  }

  private async runOne(index: number, shown: string, baseline: boolean): Promise<Outcome | undefined> {
    const { journal, control } = this;
    const { checks, cwd, checkTimeoutMs: timeoutMs } = this.settings;
    const [command = '', call] = [checks[index], `check ${index} of revision ${journal.state.goal.revision}`];
    // The user wrote the check, but the model can rewrite the script behind it.
    const permission = await this.approvals.forCommand({ call, command, cwd, outside: false }, false);
    if (permission.kind === 'needs_person') return permission;
    if (permission.kind === 'refused') {
      const result = { command: shown, exitCode: NOT_RUN, timedOut: false, durationMs: 0 };
      journal.append({ type: 'check', baseline, result, output: permission.message });
      return undefined;
    }

    const { outside, allowed, hits = [] } = permission;
    const spendsApproval = journal.state.turn.asked !== undefined;
    journal.append({ type: 'call', role: 'evaluator', id: call, tool: 'check', what: shown, outside, allowed });
    if (spendsApproval) await journal.flush();
    control.doing(`check: ${shown}`);
    const request = { command, by: 'check', cwd, outside, timeoutMs, signal: control.signal } as const;
    const before = await this.shared.tree();
    const ran = await this.shared.asGoal(hits, () => this.shell.run(request));
    const { exitCode, timedOut, durationMs, passedLimit } = ran;
    const result = { command: shown, exitCode, timedOut, durationMs: Math.round(durationMs), passedLimit };
    const rerun = baseline
      ? undefined
      : journal.state.evaluation.reruns.findLast(({ commands }) => commands.includes(shown))?.cause;
    const trees: PastCheck['trees'] = spendsApproval
      ? undefined
      : [before, await this.shared.tree().catch(() => before)];
    journal.append({
      type: 'check',
      baseline,
      result: { ...result, rerun },
      output: outputOf(ran, timeoutMs),
      trees,
    });
    return undefined;
  }
}

export function couldNotStart({ result, output }: PastCheck): boolean {
  return CANNOT_START.includes(result.exitCode) || (result.exitCode === 2 && BAD_SYNTAX.test(output));
}

/** What a check or a set-up printed, and why it was stopped or denied, if it was. */
export function outputOf({ output, timedOut, denial }: CommandResult, timeoutMs: number): string {
  const timeout = timedOut && `[killed after the check timeout of ${duration(timeoutMs)}]`;
  return [output.trimEnd(), timeout, denial].filter(Boolean).join('\n');
}
