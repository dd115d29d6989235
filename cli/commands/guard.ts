import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openCheckpoints } from '../../activities/checkpoint/checkpoints.js';
import type { Clearance } from '../../activities/guard/types.js';
import { Mandate } from '../../activities/home/mandate.js';
import { clearanceOf, goalContext } from '../../activities/session/clearance.js';
import { isAlwaysApproved } from '../../activities/session/decisions.js';
import { checkpointsOf } from '../../activities/session/snapshots.js';
import { isWithin } from '../../activities/system/files.js';
import { UserError } from '../../activities/system/user-error.js';
import { goalIn } from '../../worker/client/status.js';
import { newestGoal, workspaceOf } from '../../worker/client/workspace.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { loadConfig } from '../settings/config.js';
import { fromFlags } from '../settings/parse.js';
import { paint, print, rows, stream } from '../views/terminal.js';
import { visible } from '../views/visible.js';

type Judge = (command: string) => Promise<Clearance>;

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

function answerOf(clearance: Clearance): Answer {
  if (clearance.decision === 'refuse') {
    return {
      decision: 'pause',
      operation: clearance.operation,
      scope: clearance.message,
      category: 'Refused',
      outsideSandbox: false,
    };
  }
  const { decision, operation = null, scope = null, outside } = clearance;
  return {
    decision,
    operation,
    scope,
    category: decision === 'pause' ? clearance.category : null,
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

/** Judges on the terms of the goal that is active here, or else on those that one started now would have. */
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
  const folder = newestGoal(home, workspace);
  if (!folder || goalIn(folder).endedAt !== null) {
    const { settings, rules } = await loadConfig(home);
    const terms = { workspace, allow: [...(settings.allow ?? []), ...allow], rules };
    // A goal that would start now has no checkpoints, and this makes none.
    const { isSaved } = openCheckpoints({ folder: join(home, 'none'), workspace });
    const users = { startedAt: Date.now(), existedAtStart: async () => true, isUsersTime: () => true, isSaved };
    const context = { ...place, ...terms, ...users };
    return (command) => clearanceOf(command, context, settings.ask ?? false);
  }

  const mandate = new Mandate(folder);
  const goal = goalContext(folder, mandate, checkpointsOf(folder, workspace));
  const context = { ...place, ...goal, allow: [...goal.allow, ...allow] };
  return async (command) => {
    const clearance = await clearanceOf(command, context, mandate.terms.ask);
    if (clearance.decision !== 'pause') return clearance;
    const { operation, outside: outsideSandbox } = clearance;
    const isApproved = isAlwaysApproved(mandate.grants, { command, cwd, operation, outsideSandbox });
    return isApproved ? { ...clearance, decision: 'allow' } : clearance;
  };
}

/** A goal would have a /tmp of its own. */
function scratchBeside(workspace: string): (path: string) => boolean {
  return (path) =>
    isWithin('/tmp', path) && [workspace, homedir()].every((own) => !isWithin(own, path) && !isWithin(path, own));
}
