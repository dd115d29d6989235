import type { Entry, Mend } from './entries.js';
import { promptTokens, type Thread } from './thread.js';

/** A cache's life is counted from a request's start, so these are the longest gaps that each safely bridges. */
export const CACHE_MS = { short: 4 * 60_000, long: 59 * 60_000 };

/** One rejection of a short conversation must not have every later one summarised at once. */
const SMALLEST_WINDOW = 16_000;

/** What the provider has shown of itself to one of the two models. */
export class ProviderLog {
  /** Requests in a row that brought no reply, and how many of the last ones failed in the same way. */
  failures = 0;
  sameFailures = 0;
  /** Answers in a row that could not be used. */
  misfires = 0;
  /** The mends that it has called for. What it rejected once is not sent again. */
  readonly mends = new Set<Mend>();
  /** The size at which it finds a conversation too long. */
  tooLongAt = Infinity;
  tooLongCount = 0;
  /** Conversations in a row that grew too long within a step or two. */
  cramped = 0;
  /** Two requests were so far apart that only the long-lived cache would have lasted. */
  hasLongGaps = false;
  /** What it counted in a conversation's first request beyond all that was sent: a gateway may add a prompt. */
  addedTokens = 0;
  private lastFailure = '';
  private lastRequest: { at: number; model: string } | undefined;

  take(entry: Entry, thread: Thread | undefined): void {
    switch (entry.type) {
      case 'thread':
        if (entry.topic !== thread?.topic) this.misfires = 0;
        this.cramped = thread?.overflowed && thread.replies <= 2 ? this.cramped + 1 : 0;
        return;
      case 'request':
        return this.takeRequest(entry);
      case 'failure':
        this.failures++;
        this.sameFailures = entry.why === this.lastFailure ? this.sameFailures + 1 : 1;
        this.lastFailure = entry.why;
        return;
      case 'reply':
        this.failures = this.sameFailures = 0;
        if (thread?.replies === 0) this.addedTokens = Math.max(0, promptTokens(entry.charge) - thread.uncountedBytes);
        return;
      case 'mend':
        this.mends.add(entry.mend);
        if (entry.mend === 'ask_again') this.misfires++;
        if (entry.mend === 'shorten') this.takeTooLong(entry.why, thread?.estimatedTokens ?? Infinity);
        return;
      default:
    }
  }

  /** A person has stepped in, perhaps with another server or model. */
  forgive(): void {
    this.failures = this.sameFailures = this.misfires = this.cramped = 0;
    this.mends.clear();
  }

  private takeRequest({ at, model }: { at: number; model: string }): void {
    const gap = at - (this.lastRequest?.at ?? at);
    this.hasLongGaps ||= gap > CACHE_MS.short && gap < CACHE_MS.long;
    if (model !== this.lastRequest?.model) [this.tooLongAt, this.tooLongCount] = [Infinity, 0];
    this.lastRequest = { at, model };
  }

  private takeTooLong(said: string, size: number): void {
    this.tooLongCount++;
    const stated = Number(/> (\d+) maximum/.exec(said)?.[1]);
    this.tooLongAt = stated || Math.max(size, SMALLEST_WINDOW);
  }
}
