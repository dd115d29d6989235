import type { FullStatus } from '../../activities/store/local-status.js';
import { nextSteps } from './next-steps.js';
import { lacksWorker } from './parts.js';
import { statusText } from './status.js';
import { hanging, print, printJson, remark, rows } from './terminal.js';

/** The answer to a command that steers a goal: one sentence, or the status as JSON. */
export function confirm(status: FullStatus, sentence: string, json: boolean | undefined): void {
  if (json) printJson(status);
  else print(hanging('', 0, sentence));
  if (lacksWorker(status)) {
    remark('No worker is alive. This is kept, and takes effect after `goal up`.');
  }
}

export function printNextSteps(status: FullStatus): void {
  print(rows(['Next', nextSteps(status)]));
}

/** What is printed when following a goal ends. */
export function conclude(status: FullStatus, json: boolean | undefined): void {
  if (json) printJson({ event: 'status', ...status });
  else print(`\n${statusText(status)}`);
}
