import { z } from 'zod';
import type { Outcome } from '../../workflows/contract.js';
import { duration, oneLine } from '../../workflows/words.js';
import { type Authority, authorizeCommand } from '../session/authorize.js';
import { outsideSandbox } from './bash.js';
import { begin, CANNOT_START, hasStarted, runCommand } from './command.js';
import { type Call, defineTool, success, type ToolResult } from './tool.js';

const MOST_SECONDS = 7 * 24 * 3600;
/** The gap between tries is a fifth of the time waited so far, within these bounds. */
const GAP_MS = { least: 500, most: 60_000 };
const TRY_MS = { least: 10_000, most: 5 * 60_000 };

export const wait = defineTool({
  name: 'wait',
  description:
    'Wait at no cost: for `seconds`, or, with `until`, until that command exits 0 or `seconds` have passed. The ' +
    'command is tried at once and then repeatedly, at most a minute apart, and you get its last output. It should ' +
    'be quick and change nothing. Wait for a job to FINISH, not to succeed, or a failed job will hold you until the ' +
    'deadline: test that its status is "completed", then look at the result. What you saw before a wait no longer ' +
    'counts as evidence.',
  input: z.object({
    seconds: z.number().positive().max(MOST_SECONDS).describe('How long to wait; with `until`, the deadline.'),
    until: z.string().min(1).optional().describe('A bash command that exits 0 once the wait is over.'),
    outside_sandbox: outsideSandbox,
  }),
  async run({ seconds, until, outside_sandbox = false }, call) {
    const { session, id } = call;
    const ms = Math.ceil(seconds * 1000);
    if (!hasStarted(call)) {
      const proposal = { call: id, cwd: session.cwd, outside: outside_sandbox, repeatsForMs: ms };
      const authorize = (): Authority | Promise<Authority> =>
        until === undefined
          ? { kind: 'go', outside: false }
          : authorizeCommand(session, { ...proposal, command: until }, session.terms.ask);
      const instead = await begin(call, { tool: 'wait', what: until ?? duration(ms) }, authorize, () => undefined);
      if (instead) return instead;
    }
    const since = session.memory.turn.started?.at ?? Date.now();
    const deadline = since + ms;
    if (session.memory.unheard.length > 0) {
      return success(`The wait was cut short after ${duration(Date.now() - since)}, by the news from the user below.`);
    }
    if (until !== undefined) return tryOnce(call, until, since, deadline);
    if (Date.now() >= deadline) return success(`Waited ${duration(Date.now() - since)}.`);
    return { kind: 'sleep', sleep: { cause: 'wait', reason: `for ${duration(ms)}`, wakeAt: deadline } };
  },
});

async function tryOnce(
  { session }: Call,
  command: string,
  since: number,
  deadline: number,
): Promise<ToolResult | Outcome> {
  const result = await runCommand(session, command, clamp(deadline - Date.now(), TRY_MS));
  const now = Date.now();
  const ending = (words: string): ToolResult => ({ ...result, text: `${words}\n${result.text}` });
  if (!result.isError) return ending(`The command succeeded after ${duration(now - since)}.`);
  if (CANNOT_START.includes(result.ran.exitCode)) return ending('The wait was given up: the command cannot be run.');
  if (now >= deadline) return ending(`The deadline passed after ${duration(now - since)}. The last try gave:`);
  const wakeAt = Math.min(deadline, now + Math.ceil(clamp((now - since) / 5, GAP_MS)));
  return {
    kind: 'sleep',
    sleep: { cause: 'wait', reason: `until \`${oneLine(command, 200)}\` succeeds`, wakeAt, deadline },
  };
}

function clamp(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(Math.max(value, least), most);
}
