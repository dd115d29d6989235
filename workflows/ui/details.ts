import { checkResultText } from '../state/decision.js';
import { noResultText, type Status } from '../state/status.js';
import { dollars, duration, oneLine } from '../words.js';

/** The goal as Markdown, for the "current details" of Temporal's web UI. */
export function detailsOf(status: Status): string {
  const { caps } = status;
  const against = (used: number, cap: number | null, show: (amount: number) => string): string =>
    cap === null ? show(used) : `${show(used)} of ${show(cap)}`;
  const gauges = [
    `Turns: ${against(status.turns, caps.turns, String)}`,
    `Time: ${against(status.elapsedMs, caps.timeMs, duration)}`,
    `Cost: ${against(status.usage.costUsd, caps.costUsd, dollars)}`,
  ];
  const criteria = status.criteria.map(
    ({ id, text, met }) => `${id}, ${met === null ? 'not judged yet' : met ? 'met' : 'not met'}: ${text}`,
  );
  const checks = status.checks.map(
    (check) => `Check, ${'exitCode' in check ? checkResultText(check) : noResultText(check)}: ${check.command}`,
  );
  const lines = [...gauges, ...criteria, ...checks].map((line) => `- ${asMarkdownText(line)}`);
  return `**${status.state}** ${asMarkdownText(noteOf(status) ?? '')}\n\n${lines.join('\n')}`;
}

/** One line in which nothing is markup: no link, image, tag, formula or table cell. */
export function asMarkdownText(text: string, max = 1000): string {
  return oneLine(text, max).replace(/[\\`*_[\]<>|~&#$]/g, '\\$&');
}

function noteOf({ pending, waiting, reason }: Status): string | null {
  if (pending?.kind === 'approval') return `${pending.operation} (${pending.scope}): ${pending.command}`;
  return pending?.question ?? waiting?.reason ?? reason;
}
