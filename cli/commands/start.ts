import { relative } from 'node:path';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import type { Terms } from '../../activities/home/terms.js';
import { withheldFiles } from '../../activities/secrets/withheld.js';
import { boundsOf } from '../../activities/session/bounds.js';
import { UserError } from '../../activities/system/user-error.js';
import { startGoal } from '../../worker/client/start.js';
import { goalIn, localView } from '../../worker/client/status.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { oneLine, some } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { preflight } from '../preflight.js';
import { callerSettings } from '../settings/caller.js';
import { typedCondition } from '../settings/condition.js';
import { termsFor } from '../settings/terms.js';
import { printNextSteps } from '../views/answer.js';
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

async function begin(kind: Terms['kind'], invocation: Starting): Promise<number | void> {
  const { home, cwd, args, options } = invocation;
  const { json = false, wait, detach } = options;
  if (wait && detach) throw new UserError('--wait follows the goal and --detach leaves it: give only one of them.');
  const terms = await termsFor(kind, await typedCondition(args[0], options.file, cwd), options, invocation);
  const caller = await callerSettings();
  await preflight(home, terms);
  await ensureStack(home, { env: process.env, say: remark, workspace: terms.workspace });

  const stop = wait ? (await import('../follow.js')).stopOnSignal() : undefined;
  const { folder, replaced } = await startGoal(home, terms, caller);
  if (replaced) remark(`Replaced goal ${replaced}, which was active in this workspace.`);
  const { writable, withheld } = await accessOf(folder, terms);
  if (!json) print(introduction(folder, terms, writable, withheld));
  else if (wait) for (const line of fileLines(withheld)) remark(`Withheld from commands: ${visible(line)}`);
  if (stop) return (await import('../attend.js')).waitForGoal(folder, json, stop);

  let exitCode: number | undefined;
  if (json) printJson({ ...localView(folder), replaced: replaced ?? null, withheld });
  else if (detach || !process.stdout.isTTY) printNextSteps(localView(folder));
  else exitCode = await (await import('../attend.js')).watchGoal(folder, json, ({ prepared }) => prepared);
  if (goalIn(folder).endedAt === null && !serviceInstalled(home, process.env))
    remark('After a reboot it waits for `goal up`; `goal service install` spares you that.', 'dim');
  return exitCode;
}

async function accessOf(folder: GoalFolder, terms: Terms): Promise<{ writable: string[]; withheld: Withheld }> {
  const { layoutOf } = await import('../../activities/shell/layout.js');
  const bounds = boundsOf(folder, terms, process.env);
  const { writable, withheld: variables } = layoutOf(bounds);
  const found = await withheldFiles(bounds);
  const withheld = {
    variables,
    files: found.map(({ file, names }) => ({ path: relative(terms.workspace, file.path), names })),
  };
  if (terms.sandbox) return { writable, withheld };
  for (const line of fileLines(withheld))
    remark(`Without the sandbox, commands can read ${visible(line)}. Their output is still redacted.`, 'yellow');
  return { writable, withheld: { variables, files: [] } };
}

function fileLines({ files }: Withheld): string[] {
  return files.map(({ path, names }) => `${some(names, 20)} in ${path}`);
}

function introduction(folder: GoalFolder, terms: Terms, writable: string[], withheld: Withheld): string {
  const redact = folder.strictRedactor();
  return rows(
    [terms.kind === 'goal' ? 'Goal' : 'Loop', `${folder.id}  ${paintState('working', 'started')}`],
    [terms.kind === 'goal' ? 'Condition' : 'Prompt', visible(oneLine(redact(terms.condition), 200))],
    ['Caps', capsText(terms.caps)],
    ['Writable', terms.sandbox ? visible(writable.join('\n')) : paint('yellow', 'everything: there is no sandbox')],
    ['Withheld', visible([some(withheld.variables, 20), ...fileLines(withheld)].filter(Boolean).join('\n'))],
    ['Allowed', visible(terms.allow.map(redact).join('\n'))],
    ['Protected', visible(terms.protect.join('\n'))],
  );
}
