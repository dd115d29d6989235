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

/** Each update costs the server a write to its listing, so a run of quick rounds shares one. */
const LIST_EVERY_MS = 1000;

/** Shows the goal to those who cannot query it: in its folder, the web UI, the memo and a search attribute. */
export class Publisher {
  private unlisted: Status | undefined;
  private listedAt = 0;
  private isDue = false;

  publish(goal: Goal): void {
    const status = statusOf(goal, Date.now());
    folder.publish(goal);
    setCurrentDetails(detailsOf(status));
    this.unlisted = status;
    if (!isRunning(status.state) || Date.now() - this.listedAt >= LIST_EVERY_MS) this.list();
    else if (!this.isDue) void this.listSoon();
  }

  private async listSoon(): Promise<void> {
    this.isDue = true;
    await sleep(LIST_EVERY_MS, { summary: 'Update the listing' });
    this.isDue = false;
    this.list();
  }

  private list(): void {
    const status = this.unlisted;
    if (!status) return;
    this.unlisted = undefined;
    this.listedAt = Date.now();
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
