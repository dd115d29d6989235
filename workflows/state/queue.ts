// The rules of `--queue` and `--after`. No one keeps a list: each queued goal asks whether it may go, and gets its answer
// from the state of the repository's other goals.
import { shortId } from '../words.js';
import type { Outcome } from './after-report.js';
import { isHeld, settleClock } from './clock.js';
import type { EndState, Goal } from './goal.js';
import { STATE_PHRASES } from './status.js';

export type Admission = Extract<Outcome, { kind: 'admitted' | 'queued' }>;

/** How the goal with this id stands. */
export type EndingOf = (id: string) => EndState | 'active' | 'deleted';

/** Ends each change of state. A goal that stops for a person, or ends, gives up its turn in the queue. */
export function settle(goal: Goal, at: number): Goal {
  const stepsAside = goal.settings.queue === true && (isHeld(goal) || goal.endedAt !== null);
  return settleClock(stepsAside ? { ...goal, queued: true } : goal, at);
}

/** `others` are the repository's other active goals. */
export function admission(goal: Goal, others: readonly Goal[], endingOf: EndingOf): Admission {
  const ending = goal.follows === null ? 'met' : endingOf(goal.follows);
  if (ending !== 'met' && ending !== 'active') return { kind: 'queued', stranded: strandedBy(goal, ending) };
  const mayGo = isReady(goal, endingOf) && goalsAhead(goal, others, endingOf).length === 0;
  return { kind: mayGo ? 'admitted' : 'queued' };
}

/** Those that a queued goal must wait for. */
export function goalsAhead(goal: Goal, others: readonly Goal[], endingOf: EndingOf): Goal[] {
  return others.filter((other) => {
    const isFirst = isReady(other, endingOf) && goesBefore(other, goal);
    if (other.settings.workspace === goal.settings.workspace) return !other.queued || isFirst;
    if (!goal.settings.queue) return false;
    if (other.settings.queue) return isRunning(other) || isFirst;
    // A loop has no end to wait for.
    const counts = other.settings.kind === 'goal' && other.startedAt < goal.startedAt;
    return counts && (isRunning(other) || isReady(other, endingOf));
  });
}

/** A goal that is ending still has its processes, and its follower is about to be ready. */
function isRunning(goal: Goal): boolean {
  return goal.busy || goal.ending !== null || (!goal.queued && !isHeld(goal));
}

function isReady(goal: Goal, endingOf: EndingOf): boolean {
  return goal.queued && !isHeld(goal) && (goal.follows === null || endingOf(goal.follows) === 'met');
}

/** One that has worked before, and stopped for a person, goes ahead of those that have not begun. */
function goesBefore(one: Goal, other: Goal): boolean {
  const hasBegun = ({ clock }: Goal): number => Number(clock.bankedMs > 0);
  return (hasBegun(other) - hasBegun(one) || one.startedAt - other.startedAt || one.id.localeCompare(other.id)) < 0;
}

function strandedBy({ id, follows }: Goal, ending: EndState | 'deleted'): string {
  const [own, other] = [shortId(id), shortId(follows ?? '')];
  if (ending === 'deleted') {
    return `Goal ${follows}, which it follows, has been deleted. \`goal resume ${own}\` starts this one anyway.`;
  }
  return (
    `Goal ${follows}, which it follows, ${STATE_PHRASES[ending]}. If that one is resumed and met (\`goal resume ${other}\`), ` +
    `this one goes on by itself. \`goal resume ${own}\` starts it now, from the unfinished work.`
  );
}
