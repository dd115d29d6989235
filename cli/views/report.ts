import type { Evidence } from '../../activities/journal/entries.js';
import type { ReportData } from '../goals/report.js';
import type { CheckResult, RoleUsage } from '../../workflows/state/goal.js';
import { checkResultText } from '../../workflows/state/decision.js';
import { STATE_PHRASES } from '../../workflows/state/status.js';
import { count, dollars, duration, some } from '../../workflows/words.js';
import { code, fenced, list, prose, section, table } from './markdown.js';
import { capsText, titleOf } from './parts.js';
import { actionText } from './transcript.js';
import { visible } from './visible.js';

const MAX_EVIDENCE = 20;

/** What a reviewer must not miss comes first, and the bulk is folded away. */
export function reportText(data: ReportData): string {
  const { status, testChanges, grants: actions, approvedAhead, outside } = data;
  const answers = new Set(data.questions.map(({ answer }) => answer?.number));
  const decisions = [
    ...actions.filter(({ number }) => !answers.has(number)).map((action) => prose(actionText(action), 200)),
    ...approvedAhead.map((command) => `approved ahead: ${code(command)}`),
  ];
  const testRows = testChanges.map(({ path, kind, detail }) => [code(path, 120), kind, prose(detail, 120)]);
  const parts = [
    `# Goal ${status.id}`,
    ...summary(data),
    section("Summary, in the working model's own words", status.summary ? fenced(status.summary) : ''),
    section('Criteria', criteria(data)),
    section('Checks', checks(data)),
    section('Changes to tests and what runs them', table(['File', 'Change', 'Detail'], testRows)),
    section('Changes', changes(data)),
    section('Run outside the sandbox', list(outside.map((command) => code(command)))),
    section('Questions', questions(data)),
    section('Decisions', list(decisions)),
    section('Turns', turns(data)),
    section('Evidence', evidence(data)),
    section('Usage', usageTable(data)),
  ];
  return visible(parts.filter(Boolean).join('\n\n'));
}

function summary({ status, unjudged }: ReportData): string[] {
  const { state, turns, elapsedMs, usage, reason, missing } = status;
  const spent = prose(`${count(turns, 'turn')}, ${duration(elapsedMs)} and ${dollars(usage.costUsd)}`);
  const lines = titleOf(status).trim().split(/\n\s*/);
  return [
    lines.map((line) => `> ${prose(line, 4000)}`).join('\n>\n'),
    `**The goal ${STATE_PHRASES[state]}** (\`${state}\`) after ${spent}. ${prose(reason ?? '', 2000)}`.trim(),
    missing && state !== 'met' && !reason?.includes(missing) ? `Missing: ${prose(missing, 2000)}` : '',
    unjudged
      ? `Turn ${turns + 1} has no verdict: its changes are listed, but the results below may be from before it.`
      : '',
  ];
}

function criteria({ status }: ReportData): string {
  const lines = status.criteria.map(({ id, text, met, evidence: cited }) => {
    const proof = cited.length > 0 ? ` (${some(cited, 8)})` : '';
    return `[${met ? 'x' : ' '}] **${id}** ${prose(text)}${proof}`;
  });
  return list(lines);
}

function checks({ status, baseline, protect }: ReportData): string {
  const result = (check?: CheckResult | { command: string }): string =>
    check && 'exitCode' in check ? checkResultText(check) : 'not run';
  const rows = status.checks.map((check) => [
    code(check.command),
    result(baseline.find(({ command }) => command === check.command)),
    result(check),
  ]);
  const guarded = protect.length > 0 && `Protected files: ${some(protect.map((glob) => code(glob)))}.`;
  return [table(['Check', 'At the start', 'Last result'], rows), guarded].filter(Boolean).join('\n\n');
}

function changes({ changes: files }: ReportData): string {
  if (files === null) return 'The workspace could not be read.';
  const rows = files.map(({ path, kind, added, removed }) => [
    code(path, 120),
    kind,
    added === null ? '' : `+${added} -${removed}`,
  ]);
  return table(['File', 'Change', 'Lines'], rows) || 'No file changed.';
}

function questions(data: ReportData): string {
  const rows = data.questions.map(({ question, answer }) => [
    prose(question, 600),
    answer ? prose(answer.kind === 'say' ? answer.text : actionText(answer), 600) : '*not answered*',
  ]);
  return table(['Question', 'Answer'], rows);
}

function turns(data: ReportData): string {
  const rows = data.rounds.map((turn) => [
    String(turn.turn),
    turn.audited ? `${turn.verdict}, audited` : turn.verdict,
    turn.checks > 0 ? `${turn.checksPassed} of ${turn.checks}` : '',
    prose(turn.reason, 240),
  ]);
  return table(['Turn', 'Verdict', 'Checks passed', 'Reason'], rows);
}

function evidence({ evidence: cited }: ReportData): string {
  const item = ({ id, title, current, excerpt }: Evidence): string =>
    `**${id}** ${prose(title)}${current ? '' : ' (stale)'}\n\n${excerpt.trim() && fenced(excerpt)}`.trim();
  const rest = cited.length > MAX_EVIDENCE ? ['`goal report --json` has the rest.'] : [];
  const items = [...cited.slice(0, MAX_EVIDENCE).map(item), ...rest];
  if (items.length === 0) return '';
  return ['<details>\n<summary>Evidence for the last verdict</summary>', ...items, '</details>'].join('\n\n');
}

function usageTable({ status: { usage, caps, model, evaluatorModel, auditModel } }: ReportData): string {
  const row = (name: string, used: RoleUsage): string[] => {
    const counts = [used.requests, used.inputTokens, used.cacheWriteTokens, used.cacheReadTokens, used.outputTokens];
    return [name, ...counts.map((n) => n.toLocaleString('en')), dollars(used.costUsd)].map((cell) => prose(cell));
  };
  const headings = ['', 'Requests', 'Input', 'Cache writes', 'Cache reads', 'Output', 'Cost'];
  const rows = [row(`Work (${model})`, usage.work), row(`Evaluator (${evaluatorModel})`, usage.evaluator)];
  if (usage.audit.requests > 0) rows.push(row(auditModel ? `Audit (${auditModel})` : 'Audit', usage.audit));
  return `${table(headings, rows)}\n\nCaps: ${prose(capsText(caps))}.`;
}
