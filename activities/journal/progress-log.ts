import { createHash } from 'node:crypto';
import type { Evaluation } from '../../workflows/state/evaluation.js';
import { hasPassed } from '../../workflows/state/decision.js';
import { textOf } from './conversation.js';
import type { Entry } from './entries.js';
import type { PastCheck } from './evaluation-log.js';

const REMEMBERED = 5000;

/** What differs between two runs of the same thing: clock times, durations, seeds, addresses and temporary names. */
const NOISE = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ][\d:.,]{5,18}/,
    /\b\d{1,2}:\d\d:\d\d(?:[.,]\d+)?/,
    /\b(?:\d{1,9}[hm])?\d{1,12}(?:\.\d{1,12})? ?(?:[nµum]?s|secs?|(?:milli)?seconds?|mins?|minutes?)\b/,
    /\b(?:duration|elapsed|time|took)\w{0,8}["':= ]{1,4}[\d.]+/,
    /\b0x[0-9a-f]{6,}/,
    /\(node:\d+\)/,
    /seed\w{0,8}["':= ]{1,4}-?\w{1,40}/,
    /\/goal-output\/\S+/,
    // Only the random part: the rest of the path may tell one item of a queue from the next.
    /\/(?:tmp|var\/folders\/\S+?\/T)\/[\w.-]+(?:\/pytest-\d+)?/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gi',
);

/** Long numbers and ids. They can tell of progress, so they are ignored only after a turn that did nothing new. */
const MAYBE_RANDOM = /\b(?=[a-f]{0,20}\d)[\da-f]{4,}\b|\d{3,}/gi;

const FAILURE_COUNT =
  /\b(\d{1,9}) (?:tests? |specs? )?(?:failed|failing|failures?|errors?|problems?)\b|\b(?:fail|failed|failures|errors)[:= ] ?(\d{1,9})\b/gi;

/** Remembers earlier turns, to tell progress from going in circles. */
export class ProgressLog {
  private readonly seen = new Set<string>();
  private thisTurn = new Set<string>();
  private readonly lastFailures = new Map<string, number>();
  private checks: PastCheck[] = [];

  take(entry: Entry): void {
    if (entry.type === 'result' && entry.ran && entry.role !== 'audit')
      this.thisTurn.add(digest(entry.ran.command, textOf(entry.content)));
    if (entry.type === 'checkpoint') {
      (entry.turn === 0 ? this.seen : this.thisTurn).add(entry.checkpoint.tree + entry.checkpoint.refs);
    }
    if (entry.type === 'check') {
      if (entry.baseline) this.remember([entry], []);
      else this.checks.push(entry);
    }
    // A loop is never evaluated, so its record is closed by size instead.
    if (entry.type === 'evaluation' || (entry.type === 'turn_end' && this.thisTurn.size > REMEMBERED)) {
      this.remember(this.checks, [...this.thisTurn]);
      this.thisTurn = new Set();
      this.checks = [];
    }
  }

  compare(checks: readonly PastCheck[]): Pick<Evaluation, 'repeated' | 'checkTrend'> {
    const isIdle = [...this.thisTurn].every((key) => this.seen.has(key));
    const checksSeen = checks.every((check) => this.seen.has(isIdle ? roughDigestOf(check) : digestOf(check)));
    const repeated = checksSeen && isIdle;
    if (checks.some((check) => this.hasFallen(check))) return { repeated, checkTrend: 'fewer_failures' };
    if (!checksSeen) return { repeated, checkTrend: 'new' };
    const failing = checks.filter((check) => !hasPassed(check.result));
    return { repeated, checkTrend: failing.length > 0 && failing.every(isSilent) ? 'silent' : 'same' };
  }

  /** Failures may rise before they fall, as in a migration. But falling back to a count seen before is not progress. */
  private hasFallen(check: PastCheck): boolean {
    return failuresIn(check) < (this.lastFailures.get(check.result.command) ?? 0) && !this.seen.has(countOf(check));
  }

  private remember(checks: readonly PastCheck[], keys: readonly string[]): void {
    for (const check of checks) this.lastFailures.set(check.result.command, failuresIn(check));
    for (const key of [...keys, ...checks.map(digestOf), ...checks.map(roughDigestOf), ...checks.map(countOf)])
      this.seen.add(key);
    for (const oldest of this.seen) {
      if (this.seen.size <= REMEMBERED) break;
      this.seen.delete(oldest);
    }
  }
}

/** The largest count that the output names; infinite for a failure that names none. */
function failuresIn({ result, output }: PastCheck): number {
  if (hasPassed(result)) return 0;
  const counts = [...output.matchAll(FAILURE_COUNT)].map((match) => Number(match[1] ?? match[2]));
  return Math.max(0, ...counts) || Infinity;
}

const isSilent = (check: PastCheck): boolean => check.output.trim() === '';

const countOf = (check: PastCheck): string => `${failuresIn(check)} failing in ${check.result.command}`;

const digestOf = ({ result, output }: PastCheck): string => digest(`${result.exitCode} ${result.command}`, output);

const roughDigestOf = (check: PastCheck): string =>
  digestOf({ ...check, output: check.output.replace(NOISE, '').replace(MAYBE_RANDOM, '') });

function digest(command: string, output: string): string {
  return createHash('sha1')
    .update(`${command}\0${output.replace(NOISE, '')}`)
    .digest('base64');
}
