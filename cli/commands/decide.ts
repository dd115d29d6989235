import type { ActionBody } from '../../activities/store/actions.js';
import { control, wrongState } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import type { Approval } from '../../workflows/state/goal.js';
import type { Invocation } from '../invocation.js';
import { userText } from '../settings/condition.js';
import { confirm } from '../views/answer.js';
import { resumeHint } from '../views/next-steps.js';
import { approvalRows } from '../views/parts.js';
import { print, rows } from '../views/terminal.js';

export function approve(invocation: Invocation<{ always?: boolean }>): Promise<void> {
  const { always = false } = invocation.options;
  const sentence = always ? 'Approved, for the rest of this goal.' : 'Approved, for this one time.';
  return decide(invocation, sentence, (approval) => ({ kind: 'approve', approval, always }));
}

export function deny(invocation: Invocation<{ reason?: string }>): Promise<void> {
  const typed = invocation.options.reason?.trim();
  const reason = typed ? userText(typed, 'reason') : '';
  return decide(invocation, 'Denied. The goal goes on without it.', (approval) => ({ kind: 'deny', approval, reason }));
}

async function decide(
  invocation: Invocation,
  sentence: string,
  actionFor: (approval: Approval) => ActionBody,
): Promise<void> {
  const { json } = invocation.options;
  const status = await control(await findFolder(invocation, invocation.args[0]), (before) => {
    if (before.pending?.kind !== 'approval') throw wrongState(before, 'Nothing is waiting for approval');
    if (!json) print(rows(...approvalRows(before.pending)));
    return actionFor(before.pending);
  });
  confirm(
    status,
    status.state === 'paused' ? `${sentence} It is still paused: ${resumeHint(status)} continues it.` : sentence,
    json,
  );
}
