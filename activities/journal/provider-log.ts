import type { Entry } from './entries.js';
import type { Thread } from './thread.js';

/** The five-minute cache is counted from a request's start, so this is as long a gap as it safely bridges. */
export const SHORT_CACHE_MS = 4 * 60_000;

/** What the provider has shown of itself to one of the two models. */
export class ProviderLog {
  /** Requests in a row that brought no reply. */
  failures = 0;
  /** Answers in a row that could not be used. */
  misfires = 0;
  /** It rejects structured output. */
  plainJson = false;
  /** The size at which it last found a conversation too long. */
  tooLongAt = Infinity;
  tooLongCount = 0;
  /** Two requests were far enough apart to lose a short-lived cache. */
  hasLongGaps = false;
  private lastRequestAt = Infinity;

  take(entry: Entry, thread: Thread | undefined): void {
    if (entry.type === 'failure') this.failures++;
    if (entry.type === 'reply') this.failures = 0;
    if (entry.type === 'thread' && entry.topic !== thread?.topic) this.misfires = 0;
    if (entry.type === 'request') {
      this.hasLongGaps ||= entry.at - this.lastRequestAt > SHORT_CACHE_MS;
      this.lastRequestAt = entry.at;
    }
    if (entry.type !== 'mend') return;
    if (entry.mend === 'ask_again') this.misfires++;
    if (entry.mend === 'plain_json') this.plainJson = true;
    if (entry.mend !== 'shorten') return;
    this.tooLongCount++;
    if (thread?.replies) this.tooLongAt = thread.estimatedTokens;
  }

  forgive(): void {
    this.failures = this.misfires = 0;
  }
}
