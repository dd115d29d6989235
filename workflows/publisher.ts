import { defineSearchAttributeKey } from '@temporalio/common';
import {
  proxySinks,
  setCurrentDetails,
  sleep,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { type GoalSinks, SEARCH_ATTRIBUTES } from './contract.js';
import { detailsOf } from './details.js';
import type { Goal } from './goal.js';
import { isRunning, type Status, statusOf } from './status.js';

const { folder } = proxySinks<GoalSinks>();
const STATE = defineSearchAttributeKey(SEARCH_ATTRIBUTES.state, 'KEYWORD');

/** Each update costs the server a write to its listing, so a long run of quick rounds shares one. */
const BURST = { updates: 4, withinMs: 1000 };

/** Shows the goal to those who cannot query it: in its folder, the web UI, the memo and a search attribute. */
export class Publisher {
  private unlisted: Status | undefined;
  private listedAt: number[] = [];
  private isDue = false;

  publish(goal: Goal): void {
    const status = statusOf(goal, Date.now());
    folder.publish(goal);
    setCurrentDetails(detailsOf(status));
    this.unlisted = status;
    const isInBurst = Date.now() - (this.listedAt.at(-BURST.updates) ?? 0) < BURST.withinMs;
    if (!isRunning(status.state) || !isInBurst) this.list();
    else if (!this.isDue) void this.listSoon();
  }

  private async listSoon(): Promise<void> {
    this.isDue = true;
    await sleep(BURST.withinMs, { summary: 'Update the listing' });
    this.isDue = false;
    this.list();
  }

  private list(): void {
    const status = this.unlisted;
    if (!status) return;
    this.unlisted = undefined;
    this.listedAt = [...this.listedAt, Date.now()].slice(-BURST.updates);
    updateMemo(status);
    // The attribute is set at the start only where the server has it.
    const indexed = workflowInfo().typedSearchAttributes.get(STATE);
    if (indexed !== undefined && indexed !== status.state)
      upsertSearchAttributes([{ key: STATE, value: status.state }]);
  }
}

/** Writes only the fields that changed, so that the condition is not repeated in every round's history. */
function updateMemo({ elapsedMs, asOf, ...fields }: Status): void {
  const memo = workflowInfo().memo ?? {};
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(memo[name] ?? null) !== JSON.stringify(value),
  );
  if (changed.length > 0) upsertMemo({ ...Object.fromEntries(changed), elapsedMs, asOf });
}
