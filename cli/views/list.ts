import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { View } from '../../activities/home/view.js';
import { dollars, duration, oneLine } from '../../workflows/words.js';
import { paintState, shortId, titleOf } from './parts.js';
import { columns, fit, paint, widthOf } from './terminal.js';
import { visible } from './visible.js';

const HEADINGS = ['ID', 'STATE', 'TURNS', 'COST', 'AGE', 'WORKSPACE'];

export function listText(views: readonly View[]): string {
  const table = views.map((view) => [
    shortId(view.id),
    view.state,
    String(view.turns),
    dollars(view.usage.costUsd),
    duration(Math.max(1000, view.asOf - view.startedAt)).replace(/(\.\d)?([a-z]+)( .*)?$/, '$2'),
    placeOf(view),
  ]);
  const widths = HEADINGS.map((heading, at) =>
    table.reduce((most, cells) => Math.max(most, widthOf(cells[at] ?? '')), heading.length),
  );
  const room = columns() - widths.reduce((sum, width) => sum + width + 2, 0);
  const padded = (cells: readonly string[]): string[] =>
    cells.map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell)));
  const lines = views.map((view, row) => {
    const cells = padded(table[row] ?? []);
    const title = fit(visible(oneLine(titleOf(view), 200)), Math.max(9, room));
    return [...cells.with(1, paintState(view.state, cells[1])), title].join('  ');
  });
  return [paint('dim', [...padded(HEADINGS), 'CONDITION'].join('  ')), ...lines].join('\n');
}

function placeOf({ workspace, host }: View): string {
  const note = host === null ? '' : ' (remote)';
  const isNarrow = columns() < 120;
  const path = isNarrow ? basename(workspace) : workspace.replace(`${homedir()}/`, '~/');
  return fit(visible(path), (isNarrow ? 18 : columns() / 3) - note.length) + note;
}
