import type { Outcome } from '../../workflows/contract.js';
import { duration } from '../../workflows/words.js';
import type { PastCheck } from '../journal/round-log.js';
import { shownChecks } from '../secrets/shown-checks.js';
import { authorizeCommand } from '../session/authorize.js';
import type { Session } from '../session/session.js';
import type { CommandResult } from '../shell/types.js';
import { CANNOT_START } from '../tools/command.js';

/** As the shell reports a program that it may not run. */
const NOT_RUN = 126;
/** The shell's complaint about the line itself, not about a script that the line runs. */
const BAD_SYNTAX = /^\S*: (-c|eval): line \d+: (syntax error|unexpected EOF)/;

/** Runs those of the goal's checks that have no result yet, and returns all results in the user's order. */
export async function runChecks(session: Session, { baseline }: { baseline: boolean }): Promise<PastCheck[] | Outcome> {
  const { round } = session.memory;
  const { checks } = session.terms;
  const past = (): PastCheck[] => (baseline ? round.baseline : round.checks);
  const names = shownChecks(checks, session.redact);
  const results: PastCheck[] = [];
  for (const [at, command] of checks.entries()) {
    const shown = names[at] ?? command;
    const known = past().find(({ result }) => result.command === shown);
    if (!known) {
      await session.snapshots.start();
      const outcome = session.interruption() ?? (await runCheck(session, command, shown, baseline));
      if (outcome) return outcome;
    }
    // Not by its name: a secret that became known while the check ran has changed that.
    results.push(...(known ? [known] : past().slice(-1)));
  }
  return results;
}

export function couldNotStart({ result, output }: PastCheck): boolean {
  return CANNOT_START.includes(result.exitCode) || (result.exitCode === 2 && BAD_SYNTAX.test(output));
}

async function runCheck(
  session: Session,
  command: string,
  shown: string,
  baseline: boolean,
): Promise<Outcome | undefined> {
  const { terms, journal, signal } = session;
  const { cwd, checkTimeoutMs: timeoutMs } = terms;
  // The user wrote the check, but the model can rewrite the script behind it.
  const call = `check ${terms.checks.indexOf(command)} of revision ${session.mandate.revision}`;
  const authority = await authorizeCommand(session, { call, command, cwd, outside: false }, false);
  if (authority.kind === 'needs_person') return authority;
  if (authority.kind === 'refused') {
    const result = { command: shown, exitCode: NOT_RUN, timedOut: false, durationMs: 0 };
    journal.append({ type: 'check', baseline, result, output: authority.message });
    return undefined;
  }

  const { outside, allowed } = authority;
  const spendsApproval = session.memory.turn.asked !== undefined;
  journal.append({ type: 'call', id: call, tool: 'check', what: shown, outside, allowed });
  if (spendsApproval) await journal.flush();
  session.doing(`check: ${shown}`);
  const run = (): Promise<CommandResult> =>
    session.shell.run({ command, by: 'check', cwd, outside, timeoutMs, signal });
  const ran = await session.shared.asGoal(authority.hits ?? [], run);
  const { exitCode, timedOut, durationMs } = ran;
  const output = [
    ran.output.trimEnd(),
    timedOut && `[killed after the check timeout of ${duration(timeoutMs)}]`,
    ran.denial,
  ];
  const result = { command: shown, exitCode, timedOut, durationMs: Math.round(durationMs) };
  journal.append({ type: 'check', baseline, result, output: output.filter(Boolean).join('\n') });
  return undefined;
}
