import type { View } from '../../activities/home/view.js';
import { hasEnded } from '../../workflows/status.js';
import { dollars } from '../../workflows/words.js';
import { nextSteps } from './next-steps.js';
import {
  activityOf,
  beyond,
  changeLines,
  checkRows,
  criteriaRows,
  gaugesOf,
  paintState,
  pendingRows,
  titleOf,
} from './parts.js';
import { paint, type Row, rows } from './terminal.js';
import { visible } from './visible.js';

const LISTED_CHANGES = 8;

export function statusText(view: View): string {
  const { state, usage, reason, missing, strikes, caps, host } = view;
  const split = ` ${paint('dim', `(work ${dollars(usage.work.costUsd)}, evaluator ${dollars(usage.evaluator.costUsd)})`)}`;
  const isWorkerless = host === null && view.workerPid === null && !hasEnded(state);
  return rows(
    [view.kind === 'goal' ? 'Goal' : 'Loop', `${view.id}  ${paint('bold', paintState(state))}`],
    [view.kind === 'goal' ? 'Condition' : 'Prompt', visible(titleOf(view))],
    ['Workspace', visible(view.workspace)],
    ['Host', host && visible(host)],
    ...gaugesOf(view).map(({ label, text }): Row => [label, label === 'Cost' ? text + split : text]),
    ...criteriaRows(view.criteria),
    ...checkRows(view.checks),
    ['Reason', reason && visible(reason)],
    ['Missing', missing && visible(beyond(reason ?? '', missing))],
    [
      'Stall',
      strikes > 1 && !hasEnded(state) && `${strikes} rounds with no progress${caps.stall ? `, of ${caps.stall}` : ''}`,
    ],
    [view.waiting ? 'Waiting' : 'Doing', !isWorkerless && activityOf(view)],
    ['Worker', isWorkerless && paint('yellow', 'No worker is alive, so the goal stands still.')],
    ...pendingRows(view),
    ...aftermathRows(view),
    ['Next', nextSteps(view)],
  );
}

function aftermathRows({ aftermath }: View): Row[] {
  if (!aftermath) return [];
  const { changes, outside } = aftermath;
  const changed = changes && (changeLines(changes.files, changes.total, LISTED_CHANGES).join('\n') || 'no files');
  const commands = [...new Set(outside)].map((command) => `$ ${visible(command)}`);
  return [
    ['Changed', changed ?? 'unknown: the workspace could not be read'],
    ['Outside', commands.length > 0 && `Run outside the sandbox, which no restore undoes:\n${commands.join('\n')}`],
  ];
}
