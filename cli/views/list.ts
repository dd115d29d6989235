import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { FullStatus } from '../../activities/store/local-status.js';
import { dollars, duration, oneLine } from '../../workflows/words.js';
import { paintState, shortId, titleOf } from './parts.js';
import { columns, fit, paint, widthOf } from './terminal.js';
import { visible } from './visible.js';

const HEADINGS = ['ID', 'STATE', 'TURNS', 'COST', 'AGE', 'WORKSPACE'];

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
    return [...cells.with(1, paintState(status.state, cells[1])), title].join('  ');
  });
  return [paint('dim', [...padded(HEADINGS), 'CONDITION'].join('  ')), ...lines].join('\n');
}

function placeOf({ workspace, host }: FullStatus): string {
  const note = host === null ? '' : ' (remote)';
  const isNarrow = columns() < 120;
  const path = isNarrow ? basename(workspace) : workspace.replace(`${homedir()}/`, '~/');
  return fit(visible(path), (isNarrow ? 18 : columns() / 3) - note.length) + note;
}
