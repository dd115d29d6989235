import { relative } from 'node:path';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import type { Settings } from '../../activities/store/settings.js';
import { withheldFiles } from '../../activities/sandbox/secrets/withheld.js';
import { sandboxPolicyOf } from '../../activities/store/sandbox-policy.js';
import { UserError } from '../../activities/util/user-error.js';
import { startGoal } from '../goals/start.js';
import { goalIn, localStatus } from '../goals/status.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { oneLine, some } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { preflight } from '../preflight.js';
import { currentCaller } from '../settings/caller.js';
import { typedCondition } from '../settings/condition.js';
import { chooseServers, type McpChoice } from '../settings/mcp/choose.js';
import { settingsFor } from '../settings/resolve.js';
import { printNextSteps } from '../views/answer.js';
import { mcpJson, mcpText } from '../views/mcp.js';
import { capsText, paintState } from '../views/parts.js';
import { paint, print, printJson, remark, rows } from '../views/terminal.js';
import { visible } from '../views/visible.js';

type Starting = Invocation<{ file?: string; wait?: boolean; detach?: boolean }>;

/** What commands do not get. Paths start at the workspace. */
interface Withheld {
  variables: string[];
  files: { path: string; names: string[] }[];
}

export const start = (invocation: Starting): Promise<number | void> => begin('goal', invocation);
export const loop = (invocation: Starting): Promise<number | void> => begin('loop', invocation);

async function begin(kind: Settings['kind'], invocation: Starting): Promise<number | void> {
  const { home, cwd, args, options } = invocation;
  const { json = false, wait, detach } = options;
  if (wait && detach) throw new UserError('--wait follows the goal and --detach leaves it: give only one of them.');
  const settings = await settingsFor(kind, await typedCondition(args[0], options.file, cwd), options, invocation);
  const caller = await currentCaller();
  const mcp = await chooseServers(options, invocation, settings, caller.env);
  if (mcp.on.length > 0) settings.mcpServers = mcp.on;
  caller.env = { ...caller.env, ...mcp.variables };
  for (const fault of mcp.faults) remark(visible(fault), 'yellow');
  await preflight(home, settings);
  await ensureStack(home, { env: process.env, say: remark, workspace: settings.workspace });

  const stop = wait ? (await import('../views/follow.js')).stopOnSignal() : undefined;
  const { folder, replaced } = await startGoal(home, settings, caller);
  if (replaced) remark(`Replaced goal ${replaced}, which was active in this workspace.`);
  const { writable, withheld } = await accessOf(folder, settings);
  if (!json) print(introduction(folder, settings, writable, withheld, mcp));
  else if (wait) for (const line of fileLines(withheld)) remark(`Withheld from commands: ${visible(line)}`);
  if (json && wait && mcpText(mcp)) remark(`MCP: ${mcpText(mcp)}`);
  if (stop) return (await import('../views/wait.js')).waitForGoal(folder, json, stop);

  let exitCode: number | undefined;
  if (json) printJson({ ...localStatus(folder), replaced: replaced ?? null, withheld, mcp: mcpJson(mcp) });
  else if (detach || !process.stdout.isTTY) printNextSteps(localStatus(folder));
  else exitCode = await (await import('../views/wait.js')).watchGoal(folder, json, ({ prepared }) => prepared);
  if (goalIn(folder).endedAt === null && !serviceInstalled(home, process.env))
    remark('After a reboot it waits for `goal up`; `goal service install` spares you that.', 'dim');
  return exitCode;
}

async function accessOf(folder: GoalFolder, settings: Settings): Promise<{ writable: string[]; withheld: Withheld }> {
  const { layoutOf } = await import('../../activities/sandbox/shell/layout.js');
  const policy = sandboxPolicyOf(folder, settings, process.env);
  const { writable, withheld: variables } = layoutOf(policy);
  const found = await withheldFiles(policy);
  const withheld = {
    variables,
    files: found.map(({ file, names }) => ({ path: relative(settings.workspace, file.path), names })),
  };
  if (settings.sandbox) return { writable, withheld };
  for (const line of fileLines(withheld))
    remark(`Without the sandbox, commands can read ${visible(line)}. Their output is still redacted.`, 'yellow');
  return { writable, withheld: { variables, files: [] } };
}

function fileLines({ files }: Withheld): string[] {
  return files.map(({ path, names }) => `${some(names, 20)} in ${path}`);
}

function introduction(
  folder: GoalFolder,
  settings: Settings,
  writable: string[],
  withheld: Withheld,
  mcp: McpChoice,
): string {
  const redact = strictly(redactorFor(folder));
  return rows(
    [settings.kind === 'goal' ? 'Goal' : 'Loop', `${folder.id}  ${paintState('working', 'started')}`],
    [settings.kind === 'goal' ? 'Condition' : 'Prompt', visible(oneLine(redact(settings.condition), 200))],
    ['Caps', capsText(settings.caps)],
    ['Writable', settings.sandbox ? visible(writable.join('\n')) : paint('yellow', 'everything: there is no sandbox')],
    ['Withheld', visible([some(withheld.variables, 20), ...fileLines(withheld)].filter(Boolean).join('\n'))],
    ['MCP', mcpText(mcp)],
    ['Allowed', visible(settings.allow.map(redact).join('\n'))],
    ['Protected', visible(settings.protect.join('\n'))],
  );
}
