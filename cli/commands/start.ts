import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../activities/store/settings.js';
import { attempt } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import { uncommittedPaths } from '../../activities/util/workspace-git.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { some } from '../../workflows/words.js';
import { goalToFollow } from '../goals/after.js';
import { occupantOf } from '../goals/occupant.js';
import { startGoal } from '../goals/start.js';
import { goalIn, localStatus } from '../goals/status.js';
import { planWorktree, type WorktreePlan } from '../goals/worktree-plan.js';
import type { Invocation } from '../invocation.js';
import { preflight } from '../preflight.js';
import { currentCaller } from '../settings/caller.js';
import { typedCondition } from '../settings/condition.js';
import { chooseServers } from '../settings/mcp/choose.js';
import { type Draft, settingsFor } from '../settings/resolve.js';
import { printNextSteps } from '../views/answer.js';
import { askWhere } from '../views/ask-where.js';
import { canPrompt } from '../views/prompt.js';
import { printJson, remark } from '../views/terminal.js';

type Starting = Invocation<{ file?: string; wait?: boolean; detach?: boolean; after?: string; branch?: string }>;

export const start = (invocation: Starting): Promise<number | void> => begin('goal', invocation);
export const loop = (invocation: Starting): Promise<number | void> => begin('loop', invocation);

async function begin(kind: Settings['kind'], invocation: Starting): Promise<number | void> {
  const { home, cwd, args, options } = invocation;
  const { json = false, wait, detach } = options;
  if (wait && detach) throw new UserError('--wait follows the goal and --detach leaves it: give only one of them.');
  const name = args[0]?.trim().toLowerCase() ?? '';
  if (invocation.commandNames.includes(name))
    throw new UserError(
      `"${name}" is the name of a command, so no goal was started. Run \`goal ${name}\`, or say what "done" means in a few more words.`,
    );
  const typed = await typedCondition(args[0], options.file, cwd);
  const { settings: planned, project, plan } = await planGoal(kind, typed, invocation);
  const user = await currentCaller(planned);
  const mcp = await chooseServers(options, invocation, planned, user.env);
  const wanted = { ...planned, ...(mcp.on.length > 0 && { mcpServers: mcp.on }) };
  const caller = { ...user, env: { ...user.env, ...mcp.variables } };
  await preflight(home, wanted);
  const startStack = (): Promise<void> =>
    ensureStack(home, { env: process.env, say: remark, workspace: wanted.workspace });
  await startStack();

  const stop = wait ? (await import('../views/follow.js')).stopOnSignal() : undefined;
  const { folder, replaced } = await startGoal(home, wanted, caller, plan);
  // The wait for the workspace may have been so long that the idle stack has stopped.
  await startStack();
  if (replaced) remark(`Replaced goal ${replaced}, which was active in this workspace.`);
  const leftOut = (plan && (await uncommittedPaths(wanted.workspace))) ?? [];
  if (leftOut.length > 0) remark(`Your uncommitted changes are left out of its worktree: ${some(leftOut)}.`, 'yellow');

  // Loaded only now, so that it does not delay the goal's first request.
  const { introduce } = await import('../views/introduction.js');
  const introduction = await introduce(folder, project, mcp, options);
  if (stop) return (await import('../views/wait.js')).waitForGoal(folder, json, stop);

  let exitCode: number | undefined;
  if (json) printJson({ ...localStatus(folder), ...introduction, replaced: replaced ?? null, leftOut });
  else if (detach || !process.stdout.isTTY || introduction.queue?.ahead.length) printNextSteps(localStatus(folder));
  else exitCode = await (await import('../views/wait.js')).watchStart(folder);
  if (goalIn(folder).endedAt === null) remindOfReboot(home);
  return exitCode;
}

/** Once for each home. `goal doctor` goes on saying it. */
function remindOfReboot(home: string): void {
  const mark = join(home, 'told-of-reboot');
  if (existsSync(mark) || serviceInstalled(home, process.env)) return;
  remark('After a reboot, goals wait until you run `goal up`. `goal service install` makes that automatic.', 'dim');
  attempt(() => writeFileSync(mark, ''));
}

/** Settles where the goal will work. On a terminal, the user is asked before an active goal is replaced. */
async function planGoal(
  kind: Settings['kind'],
  typed: string | undefined,
  invocation: Starting,
): Promise<Draft & { plan?: WorktreePlan }> {
  const { home, options } = invocation;
  const branch = options.branch?.trim();
  const flags = { ...options, ...(branch !== undefined && { worktree: true }) };
  const followed = options.after === undefined ? undefined : await goalToFollow(invocation, options.after, flags);
  const draft = await settingsFor(kind, typed, { ...flags, ...followed?.flags }, invocation);
  const settings = { ...draft.settings, after: followed?.id };
  if (draft.wantsWorktree)
    return { ...draft, settings, plan: await planWorktree(settings, branch, followed?.worktree) };

  const occupant = !followed && !options.json && canPrompt() && occupantOf(home, settings.workspace);
  // The user is not asked where to run a goal that has no way to reach a model.
  if (occupant) await currentCaller(settings);
  const instead = occupant && (await askWhere(localStatus(occupant)));
  return instead
    ? planGoal(kind, typed, { ...invocation, options: { ...options, ...instead } })
    : { ...draft, settings };
}
