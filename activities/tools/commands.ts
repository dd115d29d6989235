import { duration } from '../../workflows/words.js';
import type { Ran } from '../journal/entries.js';
import type { JournalState } from '../journal/state.js';
import type { Shell } from '../sandbox/shell/types.js';
import type { Control } from './control.js';
import { textResult, type ToolResult } from './tool.js';
import type { BranchCheck } from './workspace/branch.js';
import { digestsOf, knownFilesAmong } from './workspace/seen-files.js';
import type { SharedWorkspace } from './workspace/shared-workspace.js';

/** The shell's codes for a command that it could not find or run. */
export const CANNOT_START = [126, 127];

/** Tells a model how its command ended. */
export function exitLine({ exitCode, timedOut }: Pick<Ran, 'exitCode' | 'timedOut'>, timeoutMs: number): string {
  return timedOut ? `[killed after its timeout of ${duration(timeoutMs)}]` : `[exit code ${exitCode}]`;
}

/** Runs the command of the model's call that has begun, on the side of the sandbox for which it was authorized. */
export type RunCommand = (command: string, timeoutMs: number, hits?: string[]) => Promise<ToolResult & { ran: Ran }>;

export function commandRunner(
  shell: Shell,
  shared: SharedWorkspace,
  state: JournalState,
  checkBranch: BranchCheck,
  control: Control,
): RunCommand {
  return async (command, timeoutMs, hits = []) => {
    const { cwd, started } = state.turn;
    const request = { command, cwd, timeoutMs, outside: started?.outside ?? false, signal: control.signal };
    control.doing(`$ ${command}`);
    const known = knownFilesAmong(state.seen, hits);
    const result = await shared.asGoal(hits, () => shell.run({ ...request, by: 'model' }));
    // If this command switched the branch, that is recorded now. A switch that is found later is the user's.
    checkBranch();
    const { exitCode, timedOut, passedLimit } = result;
    const ending = exitLine(result, timeoutMs);
    const moved = result.cwd === cwd ? '' : `[now in ${result.cwd}]`;
    const text = [result.output.trimEnd(), ending, moved, result.denial].filter(Boolean).join('\n');
    return {
      ...textResult({ text, isError: timedOut || exitCode !== 0 }),
      ran: { command, exitCode, timedOut, outside: request.outside, cwd: result.cwd, passedLimit },
      saw: digestsOf(known),
    };
  };
}
