import { checkResultText } from './judge.js';
import type { Status } from './status.js';
import { dollars, duration, oneLine } from './words.js';

/** The goal as Markdown, for the "current details" of Temporal's web UI. */
export function detailsOf(status: Status): string {
  const { caps } = status;
  const against = (used: string, cap: number | null, show: (cap: number) => string): string =>
    cap === null ? used : `${used} of ${show(cap)}`;
  const gauges = [
    `turns ${against(String(status.turns), caps.turns, String)}`,
    `time ${against(duration(status.elapsedMs), caps.timeMs, duration)}`,
    `cost ${against(dollars(status.usage.costUsd), caps.costUsd, dollars)}`,
  ];
  const criteria = status.criteria.map(({ id, text, met }) => `- ${met ? '✓' : '○'} ${id}: ${asMarkdownText(text)}`);
  const checks = status.checks.map(
    (check) =>
      `- Check ${asMarkdownText(check.command)}: ${'exitCode' in check ? checkResultText(check) : 'not run yet'}`,
  );
  const note = noteOf(status);
  const paragraphs = [`**${status.state}** · ${gauges.join(' · ')}`, [...criteria, ...checks].join('\n')];
  return [...paragraphs, note && asMarkdownText(note)].filter(Boolean).join('\n\n');
}

/** One line in which nothing is markup: no link, image, tag or table cell. */
export function asMarkdownText(text: string, max = 1000): string {
  return oneLine(text, max).replace(/[\\`*_[\]<>|~&#$]/g, '\\$&');
}

function noteOf({ pending, waiting, reason }: Status): string | null {
  if (pending?.kind === 'approval') return `To approve (${pending.operation}): ${pending.command}`;
  if (pending) return `Question: ${pending.question}`;
  return waiting ? `Waiting: ${waiting.reason}` : reason;
}
