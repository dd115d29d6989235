import { z } from 'zod';
import { authorizeCommand } from '../session/authorize.js';
import { begin, hasStarted, OUTCOME_UNKNOWN, runCommand } from './command.js';
import { defineTool } from './tool.js';

const TIMEOUT_SECONDS = { usual: 600, most: 6 * 3600 };

export const outsideSandbox = z
  .boolean()
  .optional()
  .describe(
    "Run unconfined, with the user's credentials. It stops the goal until the user approves, so use it only after the sandbox has denied something that the goal needs.",
  );

export const bash = defineTool({
  name: 'bash',
  description:
    'Run a bash command. The directory persists between calls; variables and functions do not. There is no terminal ' +
    'and stdin is closed. stdout and stderr come back together, with the exit code; long output is cut in the ' +
    'middle, and the result names a file that has the rest. A process started with `&` keeps running between ' +
    'calls: redirect its output to a file. To wait for something, use the wait tool, not sleep.',
  input: z.object({
    command: z.string().min(1),
    timeout_seconds: z
      .number()
      .positive()
      .max(TIMEOUT_SECONDS.most)
      .optional()
      .describe(`Default ${TIMEOUT_SECONDS.usual}.`),
    outside_sandbox: outsideSandbox,
  }),
  async run({ command, timeout_seconds = TIMEOUT_SECONDS.usual, outside_sandbox = false }, call) {
    if (hasStarted(call)) return OUTCOME_UNKNOWN;
    const { session, id } = call;
    const proposal = { call: id, command, cwd: session.cwd, outside: outside_sandbox };
    return begin(
      call,
      { tool: 'bash', what: command },
      () => authorizeCommand(session, proposal, session.terms.ask),
      (hits) => runCommand(session, command, timeout_seconds * 1000, hits),
    );
  },
});
