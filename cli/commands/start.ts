import { constants } from 'node:os';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import type { Terms } from '../../activities/home/terms.js';
import { boundsOf } from '../../activities/session/bounds.js';
import { NO_BUBBLEWRAP, probeSandbox } from '../../activities/shell/probe.js';
import { UserError } from '../../activities/system/user-error.js';
import { clearGoal } from '../../worker/client/clear.js';
import { startGoal } from '../../worker/client/start.js';
import { goalIn, localView } from '../../worker/client/status.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { ensureStack } from '../../worker/stack/stack.js';
import { isRunning } from '../../workflows/status.js';
import { some } from '../../workflows/words.js';
import { EXIT, exitCodeOf } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { callerSettings } from '../settings/caller.js';
import { typedCondition } from '../settings/condition.js';
import { termsFor } from '../settings/terms.js';
import { conclude } from '../views/answer.js';
import { nextSteps } from '../views/next-steps.js';
import { capsText, paintState } from '../views/parts.js';
import { paint, print, printJson, remark, rows } from '../views/terminal.js';
import { visible } from '../views/visible.js';

type Starting = Invocation<{ file?: string; wait?: boolean; detach?: boolean }>;

export const start = (invocation: Starting): Promise<number> => begin('goal', invocation);
export const loop = (invocation: Starting): Promise<number> => begin('loop', invocation);

async function begin(kind: Terms['kind'], invocation: Starting): Promise<number> {
  const { home, cwd, args, options } = invocation;
  const { json = false, wait, detach } = options;
  if (wait && detach) throw new UserError('--wait follows the goal and --detach leaves it: give only one of them.');
  const terms = await termsFor(kind, await typedCondition(args[0], options.file, cwd), options, invocation);
  const caller = await callerSettings();
  if (terms.sandbox) await ensureSandbox(home, terms.workspace);
  await ensureStack(home, { env: process.env, say: remark, workspace: terms.workspace });

  const stop = wait ? stopOnSignal() : undefined;
  const { folder, replaced } = await startGoal(home, terms, caller);
  if (replaced) remark(`Replaced goal ${replaced}, which was active in this workspace.`);
  if (!json) print(await introduction(folder, terms));
  if (stop) return followToEnd(folder, json, stop);
  if (json) printJson({ ...localView(folder), replaced: replaced ?? null });
  if (!serviceInstalled(home, process.env)) {
    remark(paint('dim', 'After a reboot it waits for `goal up`; `goal service install` spares you that.'));
  }
  if (json) return EXIT.ok;

  const stays = process.stdout.isTTY && !detach;
  const view = stays
    ? await (await import('../follow.js')).follow(folder, { json, until: (now) => now.prepared })
    : localView(folder);
  if (!stays || isRunning(view.state)) {
    remark(rows(['Next', nextSteps(view)]));
    return EXIT.ok;
  }
  conclude(view, json);
  return exitCodeOf(view.state);
}

async function ensureSandbox(home: string, workspace: string): Promise<void> {
  let obstacle = await probeSandbox(home, process.env, workspace);
  if (obstacle === NO_BUBBLEWRAP) {
    const { installBubblewrap } = await import('../../worker/stack/binaries.js');
    if (await installBubblewrap(home, { env: process.env, say: remark, workspace }))
      obstacle = await probeSandbox(home, process.env, workspace);
  }
  if (obstacle)
    throw new UserError(
      `No sandbox can be had: ${obstacle}\nOr pass --no-sandbox, to run commands unconfined; the guard stays.`,
    );
}

async function introduction(folder: GoalFolder, terms: Terms): Promise<string> {
  const { layoutOf } = await import('../../activities/shell/layout.js');
  const { writable, withheld } = layoutOf(boundsOf(folder, terms, process.env));
  return rows(
    [terms.kind === 'goal' ? 'Goal' : 'Loop', `${folder.id}  ${paintState('working', 'started')}`],
    ['Caps', capsText(terms.caps)],
    ['Writable', terms.sandbox ? visible(writable.join('\n')) : paint('yellow', 'everything: there is no sandbox')],
    ['Withheld', visible(some(withheld, 20))],
    ['Allowed', visible(terms.allow.join('\n'))],
    ['Protected', visible(terms.protect.join('\n'))],
  );
}

async function followToEnd(folder: GoalFolder, json: boolean, stop: AbortSignal): Promise<number> {
  const { follow } = await import('../follow.js');
  const view = await follow(folder, { json, stop });
  if (stop.aborted && goalIn(folder).endedAt === null) await clearGoal(folder);
  conclude(stop.aborted ? localView(folder) : view, json);
  return stop.aborted ? (stop.reason as number) : exitCodeOf(view.state);
}

/** Aborts with the exit code. SIGHUP is left alone: closing the terminal never stops a goal. */
function stopOnSignal(): AbortSignal {
  const stopper = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => stopper.abort(128 + constants.signals[signal]));
  return stopper.signal;
}
