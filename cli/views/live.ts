import type { EntryOf } from '../../activities/journal/entries.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import type { Outcome } from '../../workflows/state/after-report.js';
import { hasPassed, unjudged } from '../../workflows/state/decision.js';
import { inWords, oneLine } from '../../workflows/words.js';
import { activityOf, checkRows, criteriaRows, gaugesOf, paintState, withheldRow } from './parts.js';
import { columns, fit, paint, rows } from './terminal.js';
import { visible } from './visible.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const BAR_WIDTH = 20;

/** The part of the live status that is drawn again and again. */
export function livePanel(status: FullStatus, hint: string): string {
  const spinner = SPINNER[Math.floor(status.asOf / 100) % SPINNER.length];
  const activity = status.workerPid === null ? 'no worker is alive; `goal up` starts one' : (activityOf(status) ?? '');
  const heading = `${paintState(status.state, `${spinner} ${status.state}`)}  ${fit(activity, columns() - status.state.length - 5)}`;
  const gauges = gaugesOf(status).map(
    ({ label, text, filled }) => `  ${paint('dim', label.padEnd(8))} ${bar(filled)}  ${text}`,
  );
  return ['', heading, ...gauges, paint('dim', `  ${fit(hint, columns() - 3)}`)].join('\n');
}

export function preparationLines(id: string, { criteria, baseline }: Extract<Outcome, { kind: 'prepared' }>): string {
  const lacked = new Set(baseline.flatMap(({ withheld = [] }) => withheld));
  return rows(
    ...criteriaRows(criteria.map(unjudged), Infinity),
    ...checkRows(baseline, 'Baseline'),
    withheldRow(id, [...lacked]),
  );
}

export function turnLine(entry: EntryOf<'evaluation' | 'turn_end'>): string {
  if (entry.type === 'turn_end')
    return rows([`Turn ${entry.turn}`, `done at ${new Date(entry.at).toTimeString().slice(0, 8)}`]);
  const { evaluation, ruling } = entry;
  const { checks } = evaluation;
  const verdict = paint(ruling.outcome === 'met' ? 'green' : 'red', inWords(ruling.outcome));
  const passed =
    checks.length > 0 ? ` ${paint('dim', `(checks ${checks.filter(hasPassed).length}/${checks.length})`)}` : '';
  return rows([
    `Turn ${evaluation.turn}`,
    `${verdict}${evaluation.audited ? ', audited' : ''}${passed}: ${visible(oneLine(ruling.reason, 300))}`,
  ]);
}

function bar(filled: number | null): string {
  if (filled === null) return paint('dim', 'no cap'.padEnd(BAR_WIDTH));
  const full = Math.round(filled * BAR_WIDTH);
  return paint(filled >= 0.8 ? 'yellow' : 'cyan', '━'.repeat(full)) + paint('dim', '─'.repeat(BAR_WIDTH - full));
}
