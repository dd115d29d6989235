import { findFolder } from '../goals/find.js';
import { watchGoal } from '../views/wait.js';
import type { Invocation } from '../invocation.js';

export async function watch(invocation: Invocation): Promise<number> {
  const { json = false } = invocation.options;
  return watchGoal(await findFolder(invocation, invocation.args[0]), json);
}
