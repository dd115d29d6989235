import type { Outcome } from '../../workflows/state/after-report.js';
import { elapsedMs } from '../../workflows/state/clock.js';
import type { Goal } from '../../workflows/state/goal.js';

const NAMED_TIME =
  /regain access on (\d{4}-\d\d-\d\d|[a-z]{3,9} \d\d?, \d{4})(?: at (\d\d?:\d\d(?::\d\d)?) UTC|(?! at))/i;
/** The provider may lift a limit late, and our clock may be ahead of its clock. */
const LATE = { retryMs: 60_000, patienceMs: 3_600_000 };

/** When a spend limit ends, if the provider's answer tells. */
export function accessReturnsAt(
  message: string,
  errorCode: string | null | undefined,
  now: number,
): number | undefined {
  const [, day, time = '00:00'] = NAMED_TIME.exec(message) ?? [];
  const named = day === undefined ? Number.NaN : Date.parse(`${day} ${time} UTC`);
  if (!Number.isNaN(named)) return named;
  if (errorCode !== 'enforced_spend_limit_reached') return undefined;
  // A tier's cap lasts for the calendar month. Just after midnight on the 1st, it is still last month's.
  const month = new Date(now - LATE.patienceMs);
  return Date.UTC(month.getUTCFullYear(), month.getUTCMonth() + 1);
}

/** Waits for access to return, if that comes before the time cap. */
export function afterSpendLimit(
  goal: Goal,
  { why, until, isPlan }: { why: string; until: number; isPlan?: true },
  now: number,
): Outcome {
  const time = `${new Date(until).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const blocked = (when: string, orElse = ''): Outcome => ({
    kind: 'blocked',
    reason: `${why} Access ${when}. ${isPlan ? 'After that,' : 'Add credit or raise its limit, then'} run \`goal resume\`${orElse}.`,
  });
  if (now - until > LATE.patienceMs) return blocked(`was to return at ${time}, and has not`);
  const isLate = until <= now;
  const wakeAt = isLate ? now + LATE.retryMs : until;
  const when = `${isLate ? 'was to return' : 'returns'} at ${time}`;
  if (elapsedMs(goal, now) + (wakeAt - now) >= (goal.settings.caps.timeMs ?? Infinity)) {
    return blocked(`${when}, and the time cap would come first`, '; or wait for it with `goal resume --max-time none`');
  }
  const reason = `${isPlan ? 'your Claude plan has reached its usage limit' : 'the account has reached a spend limit'}, and access ${when}`;
  return { kind: 'sleep', sleep: { cause: 'provider', reason, wakeAt } };
}
