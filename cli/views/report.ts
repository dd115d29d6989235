import type { Account } from '../../worker/client/account.js';
import { asMarkdownText as text } from '../../workflows/details.js';
import type { Tally } from '../../workflows/goal.js';
import { checkResultText } from '../../workflows/judge.js';
import { hasEnded } from '../../workflows/status.js';
import { count, dollars, duration } from '../../workflows/words.js';
import { capsText, titleOf } from './parts.js';
import { grantText } from './transcript.js';
import { visible } from './visible.js';

/** Keeps a report within what a pull request's description can hold. */
const MOST_ROWS = 60;

export function reportText(account: Account): string {
  const { status, rounds, changes, testChanges, outside } = account;
  const ending = hasEnded(status.state) ? `Ended as **${status.state}**` : `Still **${status.state}**`;
  return visible(
    [
      `# Goal ${status.id}`,
      `> ${text(titleOf(status), 4000)}`,
      `${ending} after ${count(status.turns, 'turn')}, ${duration(status.elapsedMs)} and ${dollars(status.usage.costUsd)}. ${text(status.reason ?? '', 4000)}`,
      section('Criteria', criteria(account)),
      section(
        'Checks',
        table(
          ['Check', 'Last result'],
          status.checks.map((check) => [text(check.command), 'exitCode' in check ? checkResultText(check) : 'not run']),
        ),
      ),
      section(
        'Rounds',
        table(
          ['Turn', 'Verdict', 'Checks passed', 'Reason'],
          rounds.map(({ turn, verdict, checksPassed, checks, reason }) => [
            String(turn),
            verdict,
            checks > 0 ? `${checksPassed} of ${checks}` : '',
            text(reason, 300),
          ]),
        ),
      ),
      section(
        'Changes',
        changes === null
          ? 'The workspace could not be read.'
          : table(
              ['File', 'Change', 'Lines'],
              changes.map(({ path, kind, added, removed }) => [
                text(path),
                kind,
                added === null ? '' : `+${added} -${removed}`,
              ]),
            ) || 'No file changed.',
      ),
      section(
        'Changes to tests and what runs them',
        table(
          ['File', 'Change', 'Detail'],
          testChanges.map(({ path, kind, detail }) => [text(path), kind, text(detail)]),
        ),
      ),
      section(
        'Decisions',
        list([
          ...account.grants.map(grantText),
          ...account.approvedAhead.map((command) => `approved ahead: ${command}`),
        ]),
      ),
      section('Run outside the sandbox', list(outside)),
      section('Ledger', ledger(account)),
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

function criteria({ status, evidence }: Account): string {
  const shown = new Set<string>();
  const exhibit = (id: string): string[] => {
    const found = evidence.find((piece) => piece.id === id);
    if (!found) return [];
    const line = `  - ${id}: ${text(found.title)}${found.current ? '' : ' (stale)'}`;
    const isNew = !shown.has(id) && found.excerpt.trim() !== '';
    shown.add(id);
    return [isNew ? `${line}\n\n${fenced(found.excerpt).replace(/^/gm, '    ')}\n` : line];
  };
  const lines = status.criteria.flatMap(({ id, text: words, met, evidence: cited }) => [
    `- [${met ? 'x' : ' '}] **${id}** ${text(words)}`,
    ...cited.flatMap(exhibit),
  ]);
  return lines.join('\n').trimEnd();
}

function ledger({ status: { usage, caps, model, evaluatorModel } }: Account): string {
  const row = (name: string, tally: Tally): string[] => [
    text(name),
    ...[tally.requests, tally.inputTokens, tally.cacheWriteTokens, tally.cacheReadTokens, tally.outputTokens].map((n) =>
      n.toLocaleString('en'),
    ),
    dollars(tally.costUsd),
  ];
  const headings = ['', 'Requests', 'Input', 'Cache writes', 'Cache reads', 'Output', 'Cost'];
  return `${table(headings, [row(`Work (${model})`, usage.work), row(`Evaluator (${evaluatorModel})`, usage.evaluator)])}\n\nCaps: ${capsText(caps)}.`;
}

const section = (heading: string, body: string): string => body && `## ${heading}\n\n${body}`;

const list = (items: readonly string[]): string => items.map((item) => `- ${text(item)}`).join('\n');

function table(headings: readonly string[], body: readonly string[][]): string {
  if (body.length === 0) return '';
  const gap = headings.map((_, at) => (at === 0 ? `… ${body.length - MOST_ROWS} more` : ''));
  const shown =
    body.length > MOST_ROWS + 1 ? [...body.slice(0, MOST_ROWS / 2), gap, ...body.slice(-MOST_ROWS / 2)] : body;
  return [headings, headings.map(() => '---'), ...shown].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The fence is longer than any run of backticks in the text, which therefore cannot close it. */
function fenced(body: string): string {
  const fence = '`'.repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}\n${body}\n${fence}`;
}
