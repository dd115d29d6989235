import type { FullStatus } from '../../activities/store/local-status.js';
import { hasEnded, STATE_PHRASES } from '../../workflows/state/status.js';
import { clip, dollars, oneLine, paragraphs } from '../../workflows/words.js';
import { deliveryLines, nextSteps } from './next-steps.js';
import {
  activityOf,
  beyond,
  changeLines,
  checkRows,
  criteriaRows,
  gaugesOf,
  lacksWorker,
  paintState,
  pendingRows,
  titleOf,
  withheldRow,
} from './parts.js';
import { paint, type Row, rows } from './terminal.js';
import { visible } from './visible.js';

const LISTED_CHANGES = 8;
const SUMMARY_CHARS = 1500;
const SUMMARY_LINES = 12;
const STDERR_LINES = 5;

export function statusText(status: FullStatus): string {
  const { state, usage, reason, missing, strikes, caps, host } = status;
  const audit = usage.audit.requests > 0 ? `, audit ${dollars(usage.audit.costUsd)}` : '';
  const split = ` ${paint('dim', `(work ${dollars(usage.work.costUsd)}, evaluator ${dollars(usage.evaluator.costUsd)}${audit})`)}`;
  const isWorkerless = lacksWorker(status);
  const table = rows(
    [status.kind === 'goal' ? 'Goal' : 'Loop', `${status.id}  ${paint('bold', paintState(state))}`],
    [status.kind === 'goal' ? 'Condition' : 'Prompt', visible(titleOf(status))],
    ['Workspace', visible(status.workspace)],
    ['Branch', status.branch && visible(`${status.branch}, of ${status.checkout}`)],
    ['Host', host && visible(host)],
    ...gaugesOf(status).map(({ label, text }): Row => [label, label === 'Cost' ? text + split : text]),
    ...criteriaRows(status.criteria),
    ...checkRows(status.checks),
    withheldRow(status.id, status.checksLack),
    ['Audit', auditText(status)],
    ['Reason', reason && visible(reason)],
    ['Missing', missing && visible(beyond(reason ?? '', missing))],
    ['Summary', status.summary && summaryText(status.summary)],
    [
      'Stall',
      strikes > 1 && !hasEnded(state) && `${strikes} turns with no progress${caps.stall ? `, of ${caps.stall}` : ''}`,
    ],
    [state === 'queued' ? 'Queue' : status.waiting ? 'Waiting' : 'Doing', !isWorkerless && activityOf(status)],
    ['Worker', isWorkerless && paint('yellow', 'No worker is alive, so the goal makes no progress.')],
    ['Notifier', notifierText(status)],
    ...Object.entries(status.mcpFaults ?? {}).map(
      ([name, fault]): Row => ['MCP', paint('yellow', visible(`${name} could not be started: ${oneLine(fault, 300)}`))],
    ),
    ...pendingRows(status),
    ...finalChangeRows(status),
    [
      'Commit',
      status.commit?.problem &&
        paint('yellow', visible(`Its work is not all on the branch: ${status.commit.problem}.`)),
    ],
    ['Next', nextSteps(status)],
  );
  return paragraphs(table, deliveryLines(status).join('\n'));
}

function auditText({ state, audited, auditModel }: FullStatus): string | false {
  if (state === 'met') return audited ? 'passed' : auditModel === null && paint('dim', 'turned off');
  return audited && 'rejected the last turn';
}

function notifierText({ notifyFailure }: FullStatus): string | undefined {
  if (!notifyFailure) return undefined;
  const { state, reason, stderr } = notifyFailure;
  const lines = stderr.split('\n').filter((line) => line.trim() !== '');
  const heading = paint(
    'yellow',
    `It failed (${reason}), so you may not have been told that the goal ${STATE_PHRASES[state]}.`,
  );
  return [heading, ...lines.slice(-STDERR_LINES).map((line) => `> ${visible(line)}`)].join('\n');
}

/** Each line is marked, so that none can pass for a line of ours. */
function summaryText(summary: string): string {
  const lines = clip(summary, SUMMARY_CHARS)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const isCut = summary.length > SUMMARY_CHARS || lines.length > SUMMARY_LINES;
  const heading = `The model's own words${isCut ? ', which `goal report` has in full' : ''}:`;
  return [paint('dim', heading), ...lines.slice(0, SUMMARY_LINES).map((line) => `> ${visible(line)}`)].join('\n');
}

function finalChangeRows({ aftermath }: FullStatus): Row[] {
  if (!aftermath) return [];
  const { changes, outside } = aftermath;
  const changed = changes && (changeLines(changes.files, changes.total, LISTED_CHANGES).join('\n') || 'no files');
  const commands = [...new Set(outside)].map((command) => `$ ${visible(command)}`);
  return [
    ['Changed', changed ?? 'unknown: the workspace could not be read'],
    ['Outside', commands.length > 0 && `Run outside the sandbox, which no restore undoes:\n${commands.join('\n')}`],
  ];
}
