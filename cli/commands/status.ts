import { findGoal } from '../goals/find.js';
import { readStatus } from '../goals/status.js';
import { goalsAround } from '../goals/workspace.js';
import type { Invocation } from '../invocation.js';
import { statusText } from '../views/status.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function status(invocation: Invocation): Promise<void> {
  const { home, cwd, options } = invocation;
  const [id] = invocation.args;
  const around = id === undefined ? goalsAround(home, cwd) : undefined;
  if (around?.length === 0) return (await import('./list.js')).list(invocation);
  const status = await readStatus(home, await findGoal(invocation, id));
  if (options.json) printJson(status);
  else print(statusText(status));
  if (around && around.length > 1) remark(`${around.length} goals are active here. \`goal list\` shows them all.`);
}
