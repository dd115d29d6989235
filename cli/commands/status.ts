import { findGoal } from '../../worker/client/find.js';
import { readView } from '../../worker/client/status.js';
import { goalAround } from '../../worker/client/workspace.js';
import type { Invocation } from '../invocation.js';
import { statusText } from '../views/status.js';
import { print, printJson } from '../views/terminal.js';

export async function status(invocation: Invocation): Promise<void> {
  const { home, cwd, options } = invocation;
  const [id] = invocation.args;
  if (id === undefined && !goalAround(home, cwd)) return (await import('./list.js')).list(invocation);
  const view = await readView(home, await findGoal(invocation, id));
  if (options.json) printJson(view);
  else print(statusText(view));
}
