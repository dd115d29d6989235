import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { ActionBody } from '../../activities/store/actions.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { control } from '../goals/control.js';
import { localStatus } from '../goals/status.js';
import type { Approval } from '../../workflows/state/goal.js';
import { prompt } from './prompt.js';
import { userText } from '../settings/condition.js';
import { pendingRows } from './parts.js';
import { print, remark, rows } from './terminal.js';

const LOOK_MS = 300;

/** Puts the pending approval or question to the user. False if they leave it open. */
export async function askUser(folder: GoalFolder, status: FullStatus, stop: AbortSignal): Promise<boolean> {
  const { pending } = status;
  const isStillPending = (now: FullStatus): boolean => now.pending?.id === pending?.id && now.state === status.state;
  const settled = new AbortController();
  const timer = setInterval(() => isStillPending(localStatus(folder)) || settled.abort(), LOOK_MS);
  const signal = AbortSignal.any([stop, settled.signal]);
  print(`\n${rows(...pendingRows(status))}`);
  try {
    const action = await (pending?.kind === 'approval' ? askToApprove(pending, signal) : askForAnswer(signal));
    if (!action) print(settled.signal.aborted ? '\nIt was settled elsewhere.' : '');
    if (!action) return signal.aborted;
    await control(folder, (now) => {
      if (isStillPending(now)) return action;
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

async function askToApprove(approval: Approval, signal: AbortSignal): Promise<ActionBody | undefined> {
  for (;;) {
    const answer = await prompt('Proceed? [y]es, [a]lways in this goal, or [n]o and why: ', signal);
    if (answer === undefined) return undefined;
    if (/^(y|yes|a|always)$/i.test(answer)) return { kind: 'approve', approval, always: /^a/i.test(answer) };
    const denial = /^no?\b[\s,:.]*(.*)$/i.exec(answer);
    if (denial) return { kind: 'deny', approval, reason: denial[1] ? userText(denial[1], 'reason') : '' };
  }
}

async function askForAnswer(signal: AbortSignal): Promise<ActionBody | undefined> {
  const answer = await prompt('Your answer (or Enter to leave it for later): ', signal);
  return answer ? { kind: 'say', text: userText(answer, 'answer') } : undefined;
}
