import type { Entry, EntryOf, Fallback } from './entries.js';
import { promptTokens, type Conversation } from './conversation.js';

/** The longest gap between requests that each kind of cache survives. Its life counts from the start of a request. */
export const CACHE_MS = { short: 4 * 60_000, long: 59 * 60_000 };
/** The gap after which each kind of cache is certainly gone. */
const EXPIRED_MS = { '5m': 6 * 60_000, '1h': 61 * 60_000 };

/** A lower limit for `tooLongAt`, so that one odd rejection does not get every later conversation summarised at once. */
const SMALLEST_WINDOW = 16_000;

/** What has been learned about the provider from one model's requests. */
export class ProviderLog {
  /** Requests in a row that brought no reply, and how many of the last ones failed in the same way. */
  failures = 0;
  sameFailures = 0;
  /** Answers in a row that could not be used. */
  badAnswers = 0;
  /** The fallbacks in use, so that what the provider rejected once is not sent again. */
  readonly fallbacks = new Set<Fallback>();
  /** The size at which it finds a conversation too long. */
  tooLongAt = Infinity;
  tooLongCount = 0;
  /** Conversations in a row that grew too long within a step or two. */
  overflows = 0;
  /** Two requests were so far apart that only the long-lived cache would have lasted. */
  hasLongGaps = false;
  /** Tokens that it counted in a first request beyond what was sent. A gateway may add a prompt of its own. */
  addedTokens = 0;
  /** It has answered at least once, if only with an error. */
  hasAnswered = false;
  /** The size that it gave for the last prompt, while the next can be compared with that one. */
  lastCount: number | undefined;
  /** Requests with images that it refused, since it last took one. */
  private imageRefusals = 0;
  private lastFailure = '';
  private lastRequest: EntryOf<'request'> | undefined;

  /** One refusal may have been for one image, so images are given up only after the second. */
  get refusesImages(): boolean {
    return this.imageRefusals >= 2;
  }

  hasCacheExpired(now: number): boolean {
    const last = this.lastRequest;
    return last !== undefined && now - last.at > EXPIRED_MS[last.cacheLife ?? '1h'];
  }

  take(entry: Entry, conversation: Conversation | undefined): void {
    switch (entry.type) {
      case 'conversation':
        this.lastCount = undefined;
        if (entry.topic !== conversation?.topic) this.badAnswers = 0;
        this.overflows = conversation?.overflowed && conversation.replies <= 2 ? this.overflows + 1 : 0;
        return;
      case 'request':
        return this.takeRequest(entry);
      case 'failure':
        this.hasAnswered ||= entry.answered === true;
        this.failures++;
        this.sameFailures = entry.why === this.lastFailure ? this.sameFailures + 1 : 1;
        this.lastFailure = entry.why;
        return;
      case 'reply':
        this.hasAnswered = true;
        this.lastCount = promptTokens(entry.charge);
        this.failures = this.sameFailures = 0;
        if (conversation?.images.size) this.imageRefusals = 0;
        if (conversation?.replies === 0)
          this.addedTokens = Math.max(0, promptTokens(entry.charge) - conversation.uncountedBytes);
        return;
      case 'fallback':
        this.lastCount = undefined;
        this.fallbacks.add(entry.fallback);
        if (entry.fallback === 'ask_again') this.badAnswers++;
        if (entry.fallback === 'drop_images') this.imageRefusals++;
        if (entry.fallback === 'shorten') this.takeTooLong(entry.why, conversation?.estimatedTokens ?? Infinity);
        return;
      default:
    }
  }

  /** The user has acted, and may have changed the server or the model. */
  resetFailures(): void {
    this.failures = this.sameFailures = this.badAnswers = this.overflows = this.imageRefusals = 0;
    this.lastCount = undefined;
    this.fallbacks.clear();
  }

  private takeRequest(request: EntryOf<'request'>): void {
    const { at, model } = request;
    const gap = at - (this.lastRequest?.at ?? at);
    this.hasLongGaps ||= gap > CACHE_MS.short && gap < CACHE_MS.long;
    if (model !== this.lastRequest?.model)
      [this.tooLongAt, this.tooLongCount, this.lastCount] = [Infinity, 0, undefined];
    this.lastRequest = request;
  }

  private takeTooLong(said: string, size: number): void {
    this.tooLongCount++;
    const stated = Number(/> (\d+) maximum/.exec(said)?.[1]);
    this.tooLongAt = stated || Math.max(size, SMALLEST_WINDOW);
  }
}
