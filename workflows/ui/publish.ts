import { defineSearchAttributeKey } from '@temporalio/common';
import { proxySinks, setCurrentDetails, upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { type GoalSinks, SEARCH_ATTRIBUTES } from '../contract.js';
import { detailsOf } from './details.js';
import type { Goal } from '../state/goal.js';
import { type Status, statusOf } from '../state/status.js';

const { folder } = proxySinks<GoalSinks>();
const STATE = defineSearchAttributeKey(SEARCH_ATTRIBUTES.state, 'KEYWORD');
/** Each update of the listing costs the server a write. The evaluation of a turn this quick stays listed as `working`. */
const QUICK_TURN_MS = 250;

/** Shows the goal to those who cannot query it: in its folder, the web UI, the memo and a search attribute. */
export function publish(goal: Goal): void {
  const status = statusOf(goal, Date.now());
  folder.publish(goal);
  setCurrentDetails(detailsOf(status));
  if (status.state === 'evaluating' && status.asOf - (goal.turnStartedAt ?? 0) < QUICK_TURN_MS) return;
  updateMemo(status);
  // The attribute is set at the start only where the server has it.
  const indexed = workflowInfo().typedSearchAttributes.get(STATE);
  if (indexed !== undefined && indexed !== status.state) upsertSearchAttributes([{ key: STATE, value: status.state }]);
}

/** Writes only the fields that changed, so that the condition is not repeated in every turn's history. */
function updateMemo({ elapsedMs, asOf, ...fields }: Status): void {
  const memo = workflowInfo().memo ?? {};
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(memo[name] ?? null) !== JSON.stringify(value),
  );
  if (changed.length > 0) upsertMemo({ ...Object.fromEntries(changed), elapsedMs, asOf });
}
