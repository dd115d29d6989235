import { z } from 'zod';
import type { Approvals } from './approvals/approvals.js';
import type { Calls } from './calls.js';
import type { RunCommand } from './commands.js';
import { defineTool, type Tool } from './tool.js';

const TIMEOUT_SECONDS = { usual: 600, most: 6 * 3600 };

export const outsideSandbox = z
  .boolean()
  .optional()
  .describe(
    "Run unconfined, with the user's credentials. It stops the goal until the user approves, so use it only after the sandbox has denied something that the goal needs.",
  );

export const bashTool = (calls: Calls, approvals: Approvals, runCommand: RunCommand): Tool =>
  defineTool({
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
    run: ({ command, timeout_seconds = TIMEOUT_SECONDS.usual, outside_sandbox: outside = false }, call) =>
      calls.once(call, {
        tool: 'bash',
        what: command,
        authorize: () => approvals.forCommand({ call: call.id, command, outside }),
        act: (hits) => runCommand(command, timeout_seconds * 1000, hits),
      }),
  });
