import type { GoalFolder } from '../activities/home/goal-folder.js';
import type { GrantBody } from '../activities/home/grants.js';
import type { View } from '../activities/home/view.js';
import { UserError } from '../activities/system/user-error.js';
import { control } from '../worker/client/control.js';
import { localView } from '../worker/client/status.js';
import type { Approval } from '../workflows/goal.js';
import { prompt } from './prompt.js';
import { userText } from './settings/condition.js';
import { pendingRows } from './views/parts.js';
import { print, remark, rows } from './views/terminal.js';

const LOOK_MS = 300;

/** Puts the pending approval or question to the user. False if they leave it open. */
export async function consult(folder: GoalFolder, view: View, stop: AbortSignal): Promise<boolean> {
  const { pending } = view;
  const isStillPending = (now: View): boolean => now.pending?.id === pending?.id && now.state === view.state;
  const settled = new AbortController();
  const timer = setInterval(() => isStillPending(localView(folder)) || settled.abort(), LOOK_MS);
  const signal = AbortSignal.any([stop, settled.signal]);
  print(`\n${rows(...pendingRows(view))}`);
  try {
    const grant = await (pending?.kind === 'approval' ? askToApprove(pending, signal) : askForAnswer(signal));
    if (!grant) print(settled.signal.aborted ? '\nIt was settled elsewhere.' : '');
    if (!grant) return signal.aborted;
    await control(folder, (now) => {
      if (isStillPending(now)) return grant;
      throw new UserError('It was settled elsewhere, so your answer was not used.');
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    remark(error.message);
  } finally {
    clearInterval(timer);
  }
  return true;
}

async function askToApprove(approval: Approval, signal: AbortSignal): Promise<GrantBody | undefined> {
  for (;;) {
    const answer = await prompt('Proceed? [y]es, [a]lways in this goal, or [n]o and why: ', signal);
    if (answer === undefined) return undefined;
    if (/^(y|yes|a|always)$/i.test(answer)) return { kind: 'approve', approval, always: /^a/i.test(answer) };
    const denial = /^no?\b[\s,:.]*(.*)$/i.exec(answer);
    if (denial) return { kind: 'deny', approval, reason: denial[1] ? userText(denial[1], 'reason') : '' };
  }
}

async function askForAnswer(signal: AbortSignal): Promise<GrantBody | undefined> {
  const answer = await prompt('Your answer (or Enter to leave it for later): ', signal);
  return answer ? { kind: 'say', text: userText(answer, 'answer') } : undefined;
}
