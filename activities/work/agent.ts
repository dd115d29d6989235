import type { Outcome } from '../../workflows/state/after-report.js';

/**
 * Whatever drives the working model through a turn. It keeps nothing between calls but what is in the journal, so it can
 * be called again after any interruption or crash.
 */
export interface Agent {
  /** Works until the journal says that the turn has ended, or gives the reason why it cannot go on now. */
  work(): Promise<Outcome | undefined>;
  /** Looks once at the wait that the turn is in. An outcome means that the wait goes on. */
  poll(): Promise<Outcome | undefined>;
}
