import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { FullStatus } from '../../activities/store/local-status.js';
import { hasEnded } from '../../workflows/state/status.js';
import { count, dollars, duration, inWords, oneLine, shortId } from '../../workflows/words.js';
import { paintState, titleOf } from './parts.js';
import { columns, fit, paint, widthOf } from './terminal.js';
import { visible } from './visible.js';

const HEADINGS = ['ID', 'STATE', 'TURNS', 'COST', 'AGE', 'WORKSPACE'];
const INDENT = ' '.repeat(8);

export function listText(statuses: readonly FullStatus[]): string {
  const table = statuses.map((status) => [
    shortId(status.id),
    status.state,
    String(status.turns),
    dollars(status.usage.costUsd),
    duration(Math.max(1000, status.asOf - status.startedAt)).replace(/(\.\d)?([a-z]+)( .*)?$/, '$2'),
    placeOf(status),
  ]);
  const widths = HEADINGS.map((heading, at) =>
    table.reduce((most, cells) => Math.max(most, widthOf(cells[at] ?? '')), heading.length),
  );
  const room = columns() - widths.reduce((sum, width) => sum + width + 2, 0);
  const padded = (cells: readonly string[]): string[] =>
    cells.map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell)));
  const lines = statuses.map((status, row) => {
    const cells = padded(table[row] ?? []);
    const title = fit(visible(oneLine(titleOf(status), 200)), Math.max(9, room));
    const line = [...cells.with(1, paintState(status.state, cells[1])), title].join('  ');
    const note = fit(visible(noteOn(status)), columns() - INDENT.length);
    return note ? `${line}\n${INDENT}${paint('dim', note)}` : line;
  });
  return [paint('dim', [...padded(HEADINGS), 'CONDITION'].join('  ')), ...lines].join('\n');
}

/** What it asks of the user, or how it came out. */
function noteOn({ state, pending, reason, branch, after, aftermath, commit, elapsedMs }: FullStatus): string {
  if (pending && state !== 'paused') {
    return oneLine(pending.kind === 'approval' ? `asks to run: ${pending.command}` : `asks: ${pending.question}`, 300);
  }
  if (state === 'blocked') return oneLine(reason ?? '', 300);
  if (state === 'queued') return after !== null && elapsedMs === 0 ? `after ${shortId(after)}` : '';
  if (!hasEnded(state)) return '';
  const files = aftermath?.changes && count(aftermath.changes.total, 'file');
  const outcome = `${inWords(state)}: ${oneLine(reason ?? '', 200)}`;
  return [branch, commit?.problem && 'not all committed', files, outcome].filter(Boolean).join(' · ');
}

function placeOf({ host, checkout, ...status }: FullStatus): string {
  const workspace = checkout ?? status.workspace;
  const note = host === null ? '' : ' (remote)';
  const isNarrow = columns() < 120;
  const path = isNarrow ? basename(workspace) : workspace.replace(`${homedir()}/`, '~/');
  return fit(visible(path), (isNarrow ? 18 : columns() / 3) - note.length) + note;
}
