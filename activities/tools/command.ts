import type { Outcome } from '../../workflows/contract.js';
import { duration } from '../../workflows/words.js';
import type { Ran } from '../journal/entries.js';
import type { Authority } from '../session/authorize.js';
import { checkBranch } from '../session/branch.js';
import type { Session } from '../session/session.js';
import type { CommandResult } from '../shell/types.js';
import { digestsOf, knownFilesAmong } from './seen-files.js';
import { type Call, failure, type ToolResult } from './tool.js';

/** The shell's codes for a command that it could not find or run. */
export const CANNOT_START = [126, 127];

export const OUTCOME_UNKNOWN = failure(
  'The orchestrator stopped while this call was running, so its outcome is unknown: it may have done all, part or ' +
    'none of its work, and it was not run again. Check the current state before you repeat it.',
);

export const hasStarted = ({ session, id }: Call): boolean => session.memory.turn.started?.id === id;

/** Puts a call on disk before it has any effect, so that it can never be made twice. Then `act` is called, if it may be. */
export async function begin<Result>(
  { session, id }: Call,
  { tool, what }: { tool: string; what: string },
  authorize: () => Authority | Promise<Authority>,
  act: (hits: string[]) => Result | Promise<Result>,
): Promise<Result | ToolResult | Outcome> {
  await session.snapshots.start();
  const authority = await authorize();
  if (authority.kind === 'needs_person') return authority;
  if (authority.kind === 'refused') return failure(authority.message);
  // The first checkpoint can take long enough for the user to have paused.
  const interruption = session.interruption();
  if (interruption) return interruption;
  session.journal.append({ type: 'call', id, tool, what, outside: authority.outside, allowed: authority.allowed });
  await session.journal.flush();
  return act(authority.hits ?? []);
}

/** Runs the command of the call that has begun, on the side of the sandbox for which it was authorized. */
export async function runCommand(
  session: Session,
  command: string,
  timeoutMs: number,
  hits: string[] = [],
): Promise<ToolResult & { ran: Ran }> {
  const { cwd, signal } = session;
  const outside = session.memory.turn.started?.outside ?? false;
  session.doing(`$ ${command}`);
  const known = knownFilesAmong(session, hits);
  const run = (): Promise<CommandResult> =>
    session.shell.run({ command, by: 'model', cwd, outside, timeoutMs, signal });
  const result = await session.shared.asGoal(hits, run);
  // While the call is still open, a switch of branch can be put down to it. Any other blocks the next step.
  checkBranch(session);
  const { exitCode, timedOut } = result;
  const ending = timedOut ? `[killed after its timeout of ${duration(timeoutMs)}]` : `[exit code ${exitCode}]`;
  const moved = result.cwd === cwd ? '' : `[now in ${result.cwd}]`;
  return {
    text: [result.output.trimEnd(), ending, moved, result.denial].filter(Boolean).join('\n'),
    isError: timedOut || exitCode !== 0,
    ran: { command, exitCode, timedOut, outside, cwd: result.cwd },
    saw: digestsOf(known),
  };
}
