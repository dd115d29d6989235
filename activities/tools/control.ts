import type { Outcome } from '../../workflows/state/after-report.js';

/** How whoever runs an activity stops it, and hears what it is doing. */
export interface Control {
  /** Aborts the request or command under way. */
  signal: AbortSignal;
  /** Ask it between steps. It gives the reason why the activity must end now, if there is one. */
  interruption(): Outcome | undefined;
  doing(what: string): void;
}
