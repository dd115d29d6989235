import { GoalFolder } from '../../activities/home/goal-folder.js';
import { clearGoal, WORKER_IS_SILENT } from '../../worker/client/clear.js';
import { findGoal } from '../../worker/client/find.js';
import { localView, readView } from '../../worker/client/status.js';
import { goalAround } from '../../worker/client/workspace.js';
import { hasEnded } from '../../workflows/status.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { confirm } from '../views/answer.js';
import { shortId } from '../views/parts.js';
import { printJson, remark } from '../views/terminal.js';

export async function clear(invocation: Invocation): Promise<number | void> {
  const { home, cwd } = invocation;
  const [id] = invocation.args;
  const { json } = invocation.options;
  if (id === undefined && !goalAround(home, cwd)) {
    if (json) printJson(null);
    return remark('There is no goal here to clear. `goal list` shows those of other workspaces.');
  }
  const found = await findGoal(invocation, id);
  const before = found instanceof GoalFolder ? localView(found) : await readView(home, found);
  if (hasEnded(before.state)) return confirm(before, `Goal ${found.id} had already ended, as ${before.state}.`, json);
  if (!(found instanceof GoalFolder)) {
    const { withTemporal } = await import('../../worker/client/temporal.js');
    return confirm(
      await withTemporal(home, (temporal) => temporal.clear(found.id)),
      `Cleared goal ${found.id}, on its own host.`,
      json,
    );
  }
  const isGone = await clearGoal(found);
  const view = localView(found);
  const outcome =
    view.state === 'cleared' ? `Cleared goal ${view.id}.` : `Goal ${view.id} had just ended, as ${view.state}.`;
  confirm(view, `${outcome} Its changes are kept: see \`goal diff ${shortId(view.id)}\`.`, json);
  if (isGone) return EXIT.ok;
  remark(WORKER_IS_SILENT);
  return EXIT.fault;
}
