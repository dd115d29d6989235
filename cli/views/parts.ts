import type { FileChange } from '../../activities/checkpoint/types.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import type { QueuePlace } from '../../activities/store/queue-place.js';
import { tokensUsed } from '../../workflows/state/caps.js';
import type { Approval, Caps, JudgedCriterion } from '../../workflows/state/goal.js';
import { checkResultText, hasPassed } from '../../workflows/state/decision.js';
import {
  hasEnded,
  isRunning,
  needsPerson,
  noResultText,
  type State,
  type Status,
} from '../../workflows/state/status.js';
import { count, dollars, duration, shortId, some, withheldAdvice } from '../../workflows/words.js';
import { paint, type Row } from './terminal.js';
import { visible, visibleLine } from './visible.js';

export function paintState(state: State, text: string = state): string {
  if (state === 'met' || state === 'finished') return paint('green', text);
  if (state === 'cleared' || state === 'replaced') return paint('dim', text);
  return paint(isRunning(state) ? 'cyan' : needsPerson(state) ? 'yellow' : 'red', text);
}

/** A goal of this host that has not ended, with no worker to run it. */
export function lacksWorker({ host, workerPid, state }: FullStatus): boolean {
  return host === null && workerPid === null && !hasEnded(state);
}

export function titleOf({ condition, checks }: Pick<Status, 'condition' | 'checks'>): string {
  return condition || `Pass: ${checks.map(({ command }) => command).join(', ')}`;
}

/** What is missing, less what the reason has already said. */
export function beyond(reason: string, missing: string): string {
  if (reason.includes(missing)) return '';
  return missing.startsWith(reason) ? missing.slice(reason.length).trim() : missing;
}

export function capsText({ turns, timeMs, costUsd, tokens, stall }: Caps): string {
  return [
    turns === null ? 'no turn cap' : count(turns, 'turn'),
    timeMs === null ? 'no time cap' : duration(timeMs),
    costUsd === null ? 'no cost cap' : dollars(costUsd),
    tokens !== null && `${tokens.toLocaleString('en')} tokens`,
    stall !== null && `at most ${count(stall, 'turn')} without progress`,
  ]
    .filter(Boolean)
    .join(' · ');
}

interface Gauge {
  label: string;
  text: string;
  /** From 0 to 1; null without a cap. */
  filled: number | null;
}

export function gaugesOf({ turns, elapsedMs, usage, caps }: Status): Gauge[] {
  const gauge = (label: string, used: number, cap: number | null, show: (amount: number) => string): Gauge => ({
    label,
    text: cap === null ? show(used) : `${show(used)} of ${show(cap)}`,
    filled: cap === null ? null : Math.min(1, used / cap),
  });
  const seconds = (ms: number): string => (ms < 1000 ? '0s' : duration(Math.floor(ms / 1000) * 1000));
  return [
    gauge('Turns', turns, caps.turns, String),
    gauge('Time', elapsedMs, caps.timeMs, seconds),
    gauge('Cost', usage.costUsd, caps.costUsd, dollars),
    ...(caps.tokens === null ? [] : [gauge('Tokens', tokensUsed(usage), caps.tokens, (n) => n.toLocaleString('en'))]),
  ];
}

function mark(passed: boolean | null): string {
  return passed === null ? paint('dim', '○') : passed ? paint('green', '✓') : paint('red', '✗');
}

/** Of a long list, only the count and the first open ones are shown. */
export function criteriaRows(criteria: readonly JudgedCriterion[], max = 10): Row[] {
  const row = ({ id, text, met }: JudgedCriterion, label = ''): Row => [label, visible(text), `${mark(met)} ${id}`];
  if (criteria.length <= max) return criteria.map((criterion, index) => row(criterion, index === 0 ? 'Criteria' : ''));
  const open = criteria.filter(({ met }) => !met);
  return [
    ['Criteria', `${criteria.length - open.length} of ${criteria.length} met`],
    ...open.slice(0, max).map((criterion) => row(criterion)),
    ['', open.length > max && paint('dim', `and ${open.length - max} more: see \`goal report\``)],
  ];
}

export function checkRows(checks: Status['checks'], label = 'Checks'): Row[] {
  return checks.map((check, index) => {
    const hasRun = 'exitCode' in check;
    const result = hasRun ? `${checkResultText(check)} in ${duration(check.durationMs)}` : noResultText(check);
    return [
      index === 0 ? label : '',
      `${visible(check.command)} ${paint('dim', `· ${result}`)}`,
      mark(hasRun ? hasPassed(check) : null),
    ];
  });
}

export function withheldRow(id: string, names: readonly string[] = []): Row {
  return ['Withheld', names.length > 0 && paint('yellow', visible(withheldAdvice(id, names)))];
}

/** The command is shown whole, and each of its lines is marked, so that none can pass for a line of ours. */
export function approvalRows({ category, operation, scope, command, cwd, outsideSandbox }: Approval): Row[] {
  const where = outsideSandbox ? 'OUTSIDE the sandbox, with your credentials' : 'inside the sandbox';
  return [
    ['Wants to', `${paint('bold', visible(operation))} ${paint('dim', `(${category})`)}`],
    ['Scope', visible(scope).replaceAll('\n', ' ')],
    ['Runs', `${where}, in ${visible(cwd)}`],
    ['Command', visible(command).replace(/^/gm, command.includes('\n') ? '│ ' : '')],
  ];
}

export function pendingRows({ pending }: Status): Row[] {
  if (!pending) return [];
  return pending.kind === 'approval' ? approvalRows(pending) : [['Question', visible(pending.question)]];
}

export function changeLines(files: readonly FileChange[], total: number, most: number): string[] {
  const line = ({ kind, path, added, removed }: FileChange): string =>
    `${kind.padEnd(8)} ${visibleLine(path)}${added === null ? '' : paint('dim', ` +${added} -${removed}`)}`;
  return [...files.slice(0, most).map(line), ...(total > most ? [`and ${total - most} more`] : [])];
}

export function placeText({ place, ahead }: QueuePlace): string {
  return place === 1 ? 'Place 1: nothing is ahead of it' : `Place ${place}, behind ${some(ahead.map(shortId), 8)}`;
}

/** What a running goal is doing or waiting for. */
export function activityOf(status: FullStatus): string | undefined {
  const { state, waiting, doing, asOf } = status;
  if (waiting) {
    const within = (time: number): string =>
      time > asOf + 999 ? `in ${duration(Math.round((time - asOf) / 1000) * 1000)}` : 'now';
    const deadline = waiting.deadline === undefined ? '' : `; gives up ${within(waiting.deadline)}`;
    const when = waiting.cause === 'provider' || waiting.deadline ? 'next try' : 'wakes';
    return `${visible(waiting.reason)}; ${when} ${within(waiting.wakeAt)}${deadline}`;
  }
  if (state === 'queued') {
    const follows =
      status.after !== null && status.elapsedMs === 0 ? `. It starts from the result of ${shortId(status.after)}` : '';
    return `${status.queue ? placeText(status.queue) : 'Waiting for the goals ahead of it'}${follows}`;
  }
  if (!isRunning(state)) return undefined;
  const stage = status.prepared ? `turn ${status.turns + 1}` : 'preparing';
  const long =
    doing && asOf - doing.since >= 2000 ? ` (${duration(Math.floor((asOf - doing.since) / 1000) * 1000)})` : '';
  return doing ? `${stage}${long}: ${visible(doing.what)}` : stage;
}
