import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { oneLine } from '../../workflows/words.js';
import { STATE_PHRASES } from '../../workflows/state/status.js';
import { titleOf } from './parts.js';
import { prompt } from './prompt.js';
import { remark } from './terminal.js';

/** Asks what a new goal is to do about the active one. Gives the flags that the answer stands for; none, to replace it. */
export async function askWhere(active: FullStatus): Promise<{ after: string } | { worktree: true } | undefined> {
  remark(`Goal ${active.id} ${STATE_PHRASES[active.state]} in this workspace: ${oneLine(titleOf(active), 200)}`);
  for (;;) {
    const answer = await prompt('[r]eplace it, run [a]fter it, or use a [w]orktree? (Enter cancels) ');
    if (!answer) throw new UserError('No goal was started.');
    if (/^r(eplace( it)?)?$/i.test(answer)) return undefined;
    if (/^(run )?a(fter( it)?)?$/i.test(answer)) return { after: active.id };
    if (/^w(orktree)?$/i.test(answer)) return { worktree: true };
  }
}
