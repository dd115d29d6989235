import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openCheckpoints } from '../../activities/checkpoint/checkpoints.js';
import type { GuardContext, GuardDecision } from '../../activities/guard/types.js';
import { readActions, settingsAfter } from '../../activities/store/actions.js';
import { guardDecisionOn } from '../../activities/tools/approvals/ask-always.js';
import { isMcpPattern, mcpDecision } from '../../activities/tools/mcp/permission.js';
import { usersWork } from '../../activities/tools/workspace/users-work.js';
import { isAlwaysApproved } from '../../activities/tools/approvals/decisions.js';
import { checkpointsOf } from '../../activities/store/checkpoints.js';
import { isWithin } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import { goalIn } from '../goals/status.js';
import { occupantOf } from '../goals/occupant.js';
import { workspaceOf } from '../goals/workspace.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { loadConfig } from '../settings/config.js';
import { fromFlags } from '../settings/parse.js';
import { paint, print, rows, stream } from '../views/terminal.js';
import { visible } from '../views/visible.js';

type Judge = (command: string) => Promise<GuardDecision>;

interface Answer {
  decision: 'allow' | 'pause';
  operation: string | null;
  scope: string | null;
  category: string | null;
  outsideSandbox: boolean;
}

export async function guard(invocation: Invocation): Promise<number> {
  const [command = ''] = invocation.args;
  if (command.trim() === '') throw new UserError('Give the command in quotes: goal guard "git push"');
  const judge = await judgeFor(invocation);
  if (command === '-') return answerLines(judge);
  const answer = answerOf(await judge(command));
  if (invocation.options.json) print(JSON.stringify(answer));
  else print(answerText(answer));
  return EXIT.ok;
}

async function answerLines(judge: Judge): Promise<number> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    number++;
    if (line.trim() !== '') await stream(`${JSON.stringify(answerOf(await judge(commandIn(line, number))))}\n`);
  }
  return EXIT.ok;
}

function commandIn(line: string, number: number): string {
  try {
    const { command } = JSON.parse(line.trim());
    if (typeof command === 'string') return command;
  } catch {
    // Refused below, like a line with no command.
  }
  throw new UserError(`Line ${number} of the input is not of the form {"command": "..."}.`);
}

function answerOf(guarded: GuardDecision): Answer {
  if (guarded.decision === 'refuse') {
    return {
      decision: 'pause',
      operation: guarded.operation,
      scope: guarded.message,
      category: 'Refused',
      outsideSandbox: false,
    };
  }
  const { decision, operation = null, scope = null, outside } = guarded;
  return {
    decision,
    operation,
    scope,
    category: decision === 'pause' ? guarded.category : null,
    outsideSandbox: outside,
  };
}

function answerText({ decision, operation, scope, category, outsideSandbox }: Answer): string {
  return rows(
    [
      'Decision',
      decision === 'pause'
        ? paint('yellow', `pause (${category})`)
        : paint('green', operation ? 'allow (approved ahead)' : 'allow'),
    ],
    ['Operation', operation && visible(operation)],
    ['Scope', scope && visible(scope)],
    ['Runs', category !== 'Refused' && `${outsideSandbox ? 'outside' : 'inside'} the sandbox`],
  );
}

/** Uses the settings of the goal that is active here, or else those that a goal started now would have. */
async function judgeFor({ home, cwd, options }: Invocation): Promise<Judge> {
  const workspace = workspaceOf(cwd);
  const { allow = [] } = fromFlags(options, cwd);
  const place = {
    cwd,
    userHome: homedir(),
    outside: false,
    hostPath: (path: string) => path,
    isScratch: scratchBeside(workspace),
  };
  const folder = occupantOf(home, workspace);
  if (!folder) {
    const { values, rules } = await loadConfig(home);
    const settings = { workspace, allow: [...(values.allow ?? []), ...allow], rules };
    // A goal that would start now has no checkpoints, and this makes none.
    const { isSaved } = openCheckpoints({ folder: join(home, 'none'), workspace });
    const users = { startedAt: Date.now(), existedAtStart: async () => true, isUsersTime: () => true, isSaved };
    const context = { ...place, ...settings, ...users };
    return (command) => decisionOn(command, context, values.ask ?? false);
  }

  const actions = readActions(folder.path);
  const settings = settingsAfter(actions);
  const goal = {
    workspace,
    allow: [...settings.allow, ...allow],
    rules: settings.rules,
    startedAt: goalIn(folder).startedAt,
  };
  const context = { ...place, ...goal, ...usersWork(folder, goal, checkpointsOf(folder, workspace)) };
  return async (command) => {
    const guarded = await decisionOn(command, context, settings.ask);
    if (guarded.decision !== 'pause') return guarded;
    const { operation, outside: outsideSandbox } = guarded;
    const isApproved = isAlwaysApproved(actions, { command, cwd, operation, outsideSandbox });
    return isApproved ? { ...guarded, decision: 'allow' } : guarded;
  };
}

/** No server is started, so `mcp SERVER TOOL` is taken for a stdio server's tool that is not marked read-only. */
async function decisionOn(command: string, context: GuardContext, ask: boolean): Promise<GuardDecision> {
  const [, name, tool] = /^mcp +([\w.-]+) +([\w.-]+)(?: +'[^']*')?$/.exec(command.trim()) ?? [];
  const [allow, rules] = [[...context.allow], [...context.rules]];
  if (name && tool)
    return mcpDecision({ server: { name, type: 'stdio' }, tool, isReadOnly: false }, { allow, rules, ask });
  return guardDecisionOn(command, { ...context, allow: allow.filter((pattern) => !isMcpPattern(pattern)) }, ask);
}

/** A goal would have a /tmp of its own. */
function scratchBeside(workspace: string): (path: string) => boolean {
  return (path) =>
    isWithin('/tmp', path) && [workspace, homedir()].every((own) => !isWithin(own, path) && !isWithin(path, own));
}
