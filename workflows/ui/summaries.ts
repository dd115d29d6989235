// The labels on the timeline of Temporal's web UI.
import type { Ending, Goal } from '../state/goal.js';
import type { ActivityName } from '../state/next-move.js';
import { inWords, oneLine } from '../words.js';

export function activitySummary(activity: ActivityName, goal: Goal): string {
  const turn = goal.turns + 1;
  switch (activity) {
    case 'admit':
      return 'Look at the queue';
    case 'prepare':
      return 'Criteria and baseline';
    case 'work':
      return goal.missing ? label(`Turn ${turn}, after "not met": ${goal.missing}`) : `Turn ${turn}`;
    case 'poll':
      return `Poll in turn ${turn}`;
    case 'evaluate':
      return `Evaluate turn ${turn}`;
  }
}

export function idleSummary({ sleep }: Goal): string {
  return sleep ? label(`Waiting ${sleep.reason}`) : 'Interval';
}

export function endingSummary({ state, reason }: Ending): string {
  return label(`Ended as ${inWords(state)}: ${reason}`);
}

/** The server refuses more than 400 bytes of JSON. Without what JSON must spell out, a character takes 3 at most. */
function label(text: string): string {
  return oneLine(text.replace(/[\p{Cc}\p{Cs}]/gu, ' '), 90);
}
