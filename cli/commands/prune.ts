import { GoalFolder } from '../../activities/home/goal-folder.js';
import { currentGoal } from '../../activities/home/view.js';
import { wrongState } from '../../worker/client/control.js';
import { findFolder } from '../../worker/client/find.js';
import { deleteGoal, sizesOf } from '../../worker/client/prune.js';
import { goalIn, localView } from '../../worker/client/status.js';
import { count } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { canPrompt, prompt } from '../prompt.js';
import { durationMs, parseFrom } from '../settings/values.js';
import { listText } from '../views/list.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function prune(invocation: Invocation<{ olderThan?: string; yes?: boolean }>): Promise<void> {
  const { olderThan, yes, json } = invocation.options;
  const endedBy = Date.now() - (olderThan === undefined ? 0 : parseFrom('--older-than', olderThan, durationMs));
  const folders = (await candidates(invocation)).filter(
    (folder) => (currentGoal(folder)?.endedAt ?? Infinity) <= endedBy,
  );
  const bytes = await sizesOf(folders);
  const what = `${count(folders.length, 'ended goal')} (${(bytes / 1e6).toFixed(1)} MB)`;
  if (!json) {
    if (folders.length === 0) return remark('There is no ended goal to delete.');
    print(listText(folders.map(localView)));
    remark(
      `This deletes the journals and checkpoints of ${what}: no more logs, diff, restore or resume. No workspace is touched.`,
    );
  }
  const isAgreed = yes || (!json && canPrompt() && /^y(es)?$/i.test((await prompt('Delete them? [y/N] ')) ?? ''));
  if (isAgreed) for (const folder of folders) await deleteGoal(folder);
  if (json) printJson({ goals: folders.map(({ id }) => id), bytes, deleted: Boolean(isAgreed) });
  else remark(isAgreed ? `Deleted ${what}.` : 'Nothing was deleted. `goal prune --yes` deletes them.');
}

async function candidates(invocation: Invocation): Promise<GoalFolder[]> {
  const {
    home,
    args: [id],
  } = invocation;
  if (id === undefined) return GoalFolder.ids(home).map((known) => new GoalFolder(home, known));
  const folder = await findFolder(invocation, id);
  if (goalIn(folder).endedAt === null) throw wrongState(localView(folder), 'Only an ended goal can be pruned');
  return [folder];
}
