import { constants } from 'node:os';
import type { State } from '../workflows/state/status.js';

export const EXIT = {
  ok: 0,
  fault: 1,
  usage: 2,
  impossible: 3,
  stalled: 4,
  capped: 5,
  stopped: 6,
  needsPerson: 7,
  notMet: 8,
};

export const exitCodeAfter = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** For a goal that is no longer running. */
export function exitCodeOf(state: State): number {
  switch (state) {
    case 'met':
    case 'finished':
      return EXIT.ok;
    case 'impossible':
      return EXIT.impossible;
    case 'stalled':
      return EXIT.stalled;
    case 'turn_cap':
    case 'time_cap':
    case 'cost_cap':
      return EXIT.capped;
    case 'cleared':
    case 'replaced':
      return EXIT.stopped;
    default:
      return EXIT.needsPerson;
  }
}
