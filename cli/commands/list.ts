import { listStatuses } from '../goals/status.js';
import { hasEnded } from '../../workflows/state/status.js';
import type { Invocation } from '../invocation.js';
import { listText } from '../views/list.js';
import { print, printJson, remark } from '../views/terminal.js';

export async function list({ home, options }: Invocation): Promise<void> {
  const statuses = await listStatuses(home, remark);
  if (options.json) return printJson(statuses);
  if (statuses.length === 0)
    return remark('No goals yet. Start one with `goal start "CONDITION"`, or try `goal demo`.');
  print(listText(statuses));
  const isStuck = statuses.some(
    ({ host, workerPid, state }) => host === null && workerPid === null && !hasEnded(state),
  );
  if (isStuck) remark('No worker is alive, so these stand still. `goal up` starts one.');
}
