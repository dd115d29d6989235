import type { View } from '../../activities/home/view.js';
import type { Entry } from '../../activities/journal/entries.js';
import { livePanel, preparationLines, roundLine } from './live.js';
import { activityOf } from './parts.js';
import { print, printJson, rows } from './terminal.js';

/** Where a followed goal is shown: a live panel on a terminal, plain lines in a pipe, or an event a line. */
export interface Screen {
  /** Prints the lines that stay, if the entry has any. */
  record(view: View, entry: Entry): void;
  /** Shows how a running goal stands. */
  draw(view: View): void;
  clear(): void;
}

export async function openScreen(json: boolean, hint: string): Promise<Screen> {
  if (json) return jsonScreen();
  if (!process.stdout.isTTY || process.env.TERM === 'dumb') return plainScreen();
  const panel = (await import('log-update')).createLogUpdate(process.stdout, { showCursor: true });
  return {
    record(_view, entry) {
      panel.clear();
      printLinesOf(entry);
    },
    draw: (view) => panel(livePanel(view, hint)),
    clear: () => panel.clear(),
  };
}

function plainScreen(): Screen {
  const isNewWait = whenChanged();
  return {
    record: (_view, entry) => printLinesOf(entry),
    draw(view) {
      if (view.workerPid === null && isNewWait('worker'))
        print(rows(['Waiting', 'for a worker; `goal up` starts one']));
      if (view.workerPid !== null && view.waiting && isNewWait(`${view.turns} ${view.waiting.reason}`))
        print(rows(['Waiting', activityOf(view)]));
    },
    clear: () => undefined,
  };
}

function jsonScreen(): Screen {
  const isNewState = whenChanged();
  return {
    record({ id }, entry) {
      if (entry.type === 'turn_end') printJson({ event: 'round', id, turn: entry.turn });
      if (entry.type !== 'evaluation') return;
      const { turn, checks } = entry.evaluation;
      const { outcome, reason, missing, criteria } = entry.ruling;
      printJson({ event: 'round', id, turn, verdict: outcome, reason, missing, criteria, checks });
    },
    draw(view) {
      if (isNewState(view.state)) printJson({ event: 'status', ...view });
    },
    clear: () => undefined,
  };
}

function printLinesOf(entry: Entry): void {
  if (entry.type === 'evaluation' || entry.type === 'turn_end') print(roundLine(entry));
  if (entry.type === 'outcome' && entry.outcome.kind === 'prepared') print(preparationLines(entry.outcome));
}

function whenChanged(): (key: string) => boolean {
  let last: string | undefined;
  return (key) => last !== (last = key);
}
