import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { clearCommand } from '../../activities/guard/guard.js';
import type { GuardContext } from '../../activities/guard/types.js';
import { Mandate } from '../../activities/home/mandate.js';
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
  const context = await contextFor(invocation);
  if (command === '-') return answerLines(context);
  const answer = await answerFor(command, context);
  if (invocation.options.json) print(JSON.stringify(answer));
  else print(answerText(answer));
  return EXIT.ok;
}

async function answerLines(context: GuardContext): Promise<number> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    number++;
    if (line.trim() !== '') await stream(`${JSON.stringify(await answerFor(commandIn(line, number), context))}\n`);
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

async function answerFor(command: string, context: GuardContext): Promise<Answer> {
  const clearance = await clearCommand(command, context);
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

/** The terms of the goal that is active here, or else those that one started now would have. */
async function contextFor({ home, cwd, options }: Invocation): Promise<GuardContext> {
  const workspace = workspaceOf(cwd);
  const { allow = [] } = fromFlags(options, cwd);
  const { settings, rules } = await loadConfig(home);
  const context: GuardContext = {
    workspace,
    cwd,
    userHome: homedir(),
    outside: false,
    allow: [...(settings.allow ?? []), ...allow],
    rules,
    startedAt: Date.now(),
    existedAtStart: async () => true,
    hostPath: (path) => path,
    isScratch: (path) =>
      isWithin('/tmp', path) && [workspace, homedir()].every((own) => !isWithin(own, path) && !isWithin(path, own)),
  };
  const folder = newestGoal(home, workspace);
  if (!folder || goalIn(folder).endedAt !== null) return context;
  const { terms, startedAt } = new Mandate(folder);
  const store = (await import('../../activities/session/snapshots.js')).checkpointsOf(folder, workspace);
  return {
    ...context,
    allow: [...terms.allow, ...allow],
    rules: terms.rules,
    startedAt,
    existedAtStart: (path) => store.existedAtStart(path),
  };
}
