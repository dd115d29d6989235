import type { Outcome } from '../../workflows/state/after-report.js';
import type { JournalState } from '../journal/state.js';
import type { FileResult, Files } from '../sandbox/files/files.js';
import type { Approvals, Permission } from './approvals/approvals.js';
import type { Calls } from './calls.js';
import { type Call, failure, type ToolResult, textResult } from './tool.js';
import { digestsOf, outdatedViewOf } from './workspace/seen-files.js';
import type { SharedWorkspace } from './workspace/shared-workspace.js';

/** What `write` and `edit` have in common. `detail` is what the user is shown, should they be asked. */
export type ChangeFile = (
  call: Call,
  change: { tool: 'write' | 'edit'; path: string; detail: string },
  apply: (files: Files, cwd: string) => Promise<FileResult>,
) => Promise<ToolResult | Outcome>;

export function fileChanger(
  files: Files,
  shared: SharedWorkspace,
  { turn, seen }: Pick<JournalState, 'turn' | 'seen'>,
  calls: Calls,
  approvals: Approvals,
): ChangeFile {
  return (call, { tool, path, detail }, apply) => {
    const file = files.sharedPath(path, turn.cwd);
    const refusal = async (): Promise<string | undefined> => file && outdatedViewOf(file, seen, shared);
    const authorize = async (): Promise<Permission> => {
      const message = await refusal();
      if (message) return { kind: 'refused', message };
      return approvals.forEdit({ call: call.id, what: `${tool} ${path}\n${detail}` }, file, {
        replaces: tool === 'write',
      });
    };
    const applyIfCurrent = async (): Promise<ToolResult> => {
      // Checked again: journaling the call and scanning a large workspace take long enough for the user to save the file.
      const message = await refusal();
      const result = message ? failure(message) : textResult(await apply(files, turn.cwd));
      return result.isError ? result : { ...result, saw: digestsOf([file]) };
    };
    return calls.once(call, { tool, what: path, authorize, act: (hits) => shared.asGoal(hits, applyIfCurrent) });
  };
}
