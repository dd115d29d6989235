import type { FullStatus } from '../../activities/store/local-status.js';
import { count } from '../../workflows/words.js';
import { listStatuses } from '../goals/status.js';
import { hasEnded } from '../../workflows/state/status.js';
import type { Invocation } from '../invocation.js';
import { listText } from '../views/list.js';
import { lacksWorker } from '../views/parts.js';
import { print, printJson, remark } from '../views/terminal.js';

/** Three days take in a weekend. */
const LATELY = { ms: 3 * 86_400_000, goals: 10 };

export async function list({ home, options }: Invocation<{ all?: boolean }>): Promise<void> {
  const statuses = await listStatuses(home, remark);
  if (options.json) return printJson(statuses);
  if (statuses.length === 0)
    return remark('No goals yet. Start one with `goal start "CONDITION"`, or try `goal demo`.');
  const ended = statuses.filter(({ state }) => hasEnded(state));
  const isLately = ({ endedAt, asOf }: FullStatus, at: number): boolean =>
    at < LATELY.goals && asOf - (endedAt ?? asOf) < LATELY.ms;
  const earlier = new Set(options.all ? [] : ended.filter((status, at) => !isLately(status, at)));
  if (earlier.size < statuses.length) print(listText(statuses.filter((status) => !earlier.has(status))));
  if (earlier.size > 0) remark(`${count(earlier.size, 'goal')} ended earlier: \`goal list --all\` shows them all.`);
  if (statuses.some(lacksWorker)) remark('No worker is alive, so these make no progress. `goal up` starts one.');
}
