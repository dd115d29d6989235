import type { View } from '../../activities/home/view.js';
import { hasEnded } from '../../workflows/status.js';
import { nextSteps } from './next-steps.js';
import { statusText } from './status.js';
import { hanging, print, printJson, remark, rows } from './terminal.js';

/** A control's answer: one sentence, or the status as JSON. */
export function confirm(view: View, sentence: string, json: boolean | undefined): void {
  if (json) printJson(view);
  else print(hanging('', 0, sentence));
  if (view.host === null && view.workerPid === null && !hasEnded(view.state)) {
    remark('No worker is alive. This is kept, and takes effect after `goal up`.');
  }
}

export function printNextSteps(view: View): void {
  print(rows(['Next', nextSteps(view)]));
}

/** The last word on a goal that was followed. */
export function conclude(view: View, json: boolean | undefined): void {
  if (json) printJson({ event: 'status', ...view });
  else print(`\n${statusText(view)}`);
}
