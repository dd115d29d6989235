import { ActivityCancellationType, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { Activities, LocalActivities } from './contract.js';

export const local = proxyLocalActivities<LocalActivities>({
  startToCloseTimeout: '1 minute',
  retry: { initialInterval: '200 ms', maximumInterval: '5 seconds' },
});

export const activities = proxyActivities<Activities>({
  // The time cap bounds a turn, and the heartbeat finds a dead one.
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '10 seconds',
  retry: { initialInterval: '100 ms', maximumInterval: '2 seconds' },
  // Cancelling only keeps Temporal from retrying. It travels with heartbeats, which is slow, so `end` stops the work.
  cancellationType: ActivityCancellationType.TRY_CANCEL,
});
