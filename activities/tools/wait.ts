import { z } from 'zod';
import type { Outcome } from '../../workflows/state/after-report.js';
import { duration, oneLine } from '../../workflows/words.js';
import { textOf } from '../journal/conversation.js';
import type { JournalState } from '../journal/state.js';
import type { Approvals } from './approvals/approvals.js';
import { outsideSandbox } from './bash.js';
import type { Calls } from './calls.js';
import { CANNOT_START, type RunCommand } from './commands.js';
import { defineTool, success, type Tool, type ToolResult } from './tool.js';

const MAX_SECONDS = 7 * 24 * 3600;
/** The gap between tries is a fifth of the time waited so far, within these limits. */
const GAP_MS = { min: 500, max: 60_000 };
const TRY_MS = { min: 10_000, max: 5 * 60_000 };

export const waitTool = (
  calls: Calls,
  approvals: Approvals,
  runCommand: RunCommand,
  state: Pick<JournalState, 'untold'>,
): Tool =>
  defineTool({
    name: 'wait',
    description:
      'Wait at no cost: for `seconds`, or, with `until`, until that command exits 0 or `seconds` have passed. The ' +
      'command is tried at once and then repeatedly, at most a minute apart, and you get its last output. It should ' +
      'be quick and change nothing. Wait for a job to FINISH, not to succeed, or a failed job will hold you until the ' +
      'deadline: test that its status is "completed", then look at the result. What you saw before a wait no longer ' +
      'counts as evidence.',
    input: z.object({
      seconds: z.number().positive().max(MAX_SECONDS).describe('How long to wait; with `until`, the deadline.'),
      until: z.string().min(1).optional().describe('A bash command that exits 0 once the wait is over.'),
      outside_sandbox: outsideSandbox,
    }),
    async run({ seconds, until, outside_sandbox: outside = false }, call) {
      const ms = Math.ceil(seconds * 1000);
      // Unlike other calls, a wait goes on after it has begun: it is called again each time that the workflow wakes.
      if (!calls.started(call)) {
        const instead = await calls.once(call, {
          tool: 'wait',
          what: until ?? duration(ms),
          authorize: () =>
            until === undefined
              ? { kind: 'go', outside: false }
              : approvals.forCommand({ call: call.id, command: until, outside, repeatsForMs: ms }),
          act: () => undefined,
        });
        if (instead) return instead;
      }
      const since = calls.started(call)?.at ?? Date.now();
      const deadline = since + ms;
      if (state.untold.length > 0) {
        return success(`The wait was cut short after ${duration(Date.now() - since)}, by the user's update below.`);
      }
      if (until !== undefined) return tryOnce(runCommand, until, since, deadline);
      if (Date.now() >= deadline) return success(`Waited ${duration(Date.now() - since)}.`);
      return { kind: 'sleep', sleep: { cause: 'wait', reason: `for ${duration(ms)}`, wakeAt: deadline } };
    },
  });

async function tryOnce(
  runCommand: RunCommand,
  command: string,
  since: number,
  deadline: number,
): Promise<ToolResult | Outcome> {
  const result = await runCommand(command, clamp(deadline - Date.now(), TRY_MS));
  const now = Date.now();
  const ending = (words: string): ToolResult => ({
    ...result,
    content: success(`${words}\n${textOf(result.content)}`).content,
  });
  if (!result.isError) return ending(`The command succeeded after ${duration(now - since)}.`);
  // The output of a try is dropped unless it is the last, and what is waited for may be what was killed.
  if (result.ran.passedLimit) return ending('The wait was given up: a limit was passed.');
  if (CANNOT_START.includes(result.ran.exitCode)) return ending('The wait was given up: the command cannot be run.');
  if (now >= deadline) return ending(`The deadline passed after ${duration(now - since)}. The last try gave:`);
  const wakeAt = Math.min(deadline, now + Math.ceil(clamp((now - since) / 5, GAP_MS)));
  return {
    kind: 'sleep',
    sleep: { cause: 'wait', reason: `until \`${oneLine(command, 200)}\` succeeds`, wakeAt, deadline },
  };
}

function clamp(value: number, { min, max }: { min: number; max: number }): number {
  return Math.min(Math.max(value, min), max);
}
