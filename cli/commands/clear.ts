import { GoalFolder } from '../../activities/store/goal-folder.js';
import { shortId } from '../../workflows/words.js';
import { clearGoal, WORKER_IS_SILENT } from '../goals/clear.js';
import { findGoal } from '../goals/find.js';
import { localStatus, readStatus } from '../goals/status.js';
import { goalsAround } from '../goals/workspace.js';
import { hasEnded, STATE_PHRASES } from '../../workflows/state/status.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { confirm } from '../views/answer.js';
import { printJson, remark } from '../views/terminal.js';

export async function clear(invocation: Invocation): Promise<number | void> {
  const { home, cwd } = invocation;
  const [id] = invocation.args;
  const { json } = invocation.options;
  if (id === undefined && goalsAround(home, cwd).length === 0) {
    if (json) printJson(null);
    return remark('There is no goal here to clear. `goal list` shows those of other workspaces.');
  }
  const found = await findGoal(invocation, id);
  const before = found instanceof GoalFolder ? localStatus(found) : await readStatus(home, found);
  if (hasEnded(before.state))
    return confirm(before, `Goal ${found.id} had already ended: it ${STATE_PHRASES[before.state]}.`, json);
  if (!(found instanceof GoalFolder)) {
    const { withTemporal, clearOnOtherHost } = await import('../goals/temporal.js');
    return confirm(
      await withTemporal(home, (workflows) => clearOnOtherHost(workflows, found.id)),
      `Cleared goal ${found.id}, on its own host.`,
      json,
    );
  }
  const isGone = await clearGoal(found);
  const status = localStatus(found);
  const outcome =
    status.state === 'cleared'
      ? `Cleared goal ${status.id}.`
      : `Goal ${status.id} had just ended: it ${STATE_PHRASES[status.state]}.`;
  const kept = ` Its changes are kept: see \`goal diff ${shortId(status.id)}\`.`;
  confirm(status, status.aftermath?.changes?.total === 0 ? outcome : outcome + kept, json);
  if (isGone) return EXIT.ok;
  remark(WORKER_IS_SILENT);
  return EXIT.fault;
}
