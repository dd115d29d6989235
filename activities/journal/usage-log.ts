import { NO_USAGE, type RoleUsage, type Usage } from '../../workflows/state/goal.js';
import type { Entry, EntryOf } from './entries.js';

/** What the goal has used. Every request is closed by a reply or a failure, and each of those carries its charge. */
export class UsageLog {
  usage: Usage = NO_USAGE;
  openRequest: EntryOf<'request'> | undefined;

  take(entry: Entry): void {
    if (entry.type === 'verify') this.usage = NO_USAGE;
    if (entry.type === 'request') this.openRequest = entry;
    if (entry.type !== 'reply' && entry.type !== 'failure') return;
    this.openRequest = undefined;
    const usage = { ...this.usage, [entry.role]: sum(this.usage[entry.role], entry.charge) };
    this.usage = { ...usage, costUsd: usage.work.costUsd + usage.evaluator.costUsd + usage.audit.costUsd };
  }
}

function sum(a: RoleUsage, b: RoleUsage): RoleUsage {
  return {
    requests: a.requests + b.requests,
    inputTokens: a.inputTokens + b.inputTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd + b.costUsd,
  };
}
