import { findFolder } from '../../worker/client/find.js';
import { exitCodeOf } from '../exit-codes.js';
import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { conclude } from '../views/answer.js';

export async function watch(invocation: Invocation): Promise<number> {
  const { json = false } = invocation.options;
  const view = await follow(await findFolder(invocation, invocation.args[0]), { json });
  conclude(view, json);
  return exitCodeOf(view.state);
}
