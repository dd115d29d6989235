import { findGoal } from '../goals/find.js';
import { readStatus } from '../goals/status.js';
import { goalAround } from '../goals/workspace.js';
import type { Invocation } from '../invocation.js';
import { statusText } from '../views/status.js';
import { print, printJson } from '../views/terminal.js';

export async function status(invocation: Invocation): Promise<void> {
  const { home, cwd, options } = invocation;
  const [id] = invocation.args;
  if (id === undefined && !goalAround(home, cwd)) return (await import('./list.js')).list(invocation);
  const status = await readStatus(home, await findGoal(invocation, id));
  if (options.json) printJson(status);
  else print(statusText(status));
}
