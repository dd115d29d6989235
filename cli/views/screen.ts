import type { FullStatus } from '../../activities/store/local-status.js';
import type { Entry } from '../../activities/journal/entries.js';
import { livePanel, preparationLines, turnLine } from './live.js';
import { activityOf } from './parts.js';
import { print, printJson, rows } from './terminal.js';

/** Where a followed goal is shown: a live panel on a terminal, plain lines in a pipe, or an event a line. */
interface Screen {
  /** Prints the lines that stay, if the entry has any. */
  record(status: FullStatus, entry: Entry): void;
  /** Shows how a running goal stands. */
  draw(status: FullStatus): void;
  clear(): void;
}

export async function openScreen(json: boolean, hint: string): Promise<Screen> {
  if (json) return jsonScreen();
  if (!process.stdout.isTTY || process.env.TERM === 'dumb') return plainScreen();
  const panel = (await import('log-update')).createLogUpdate(process.stdout, { showCursor: true });
  const printLinesOf = milestonePrinter();
  return {
    record(status, entry) {
      panel.clear();
      printLinesOf(status, entry);
    },
    draw: (status) => panel(livePanel(status, hint)),
    clear: () => panel.clear(),
  };
}

function plainScreen(): Screen {
  const isNewWait = whenChanged();
  const printLinesOf = milestonePrinter();
  return {
    record: printLinesOf,
    draw(status) {
      if (status.workerPid === null && isNewWait('worker'))
        print(rows(['Waiting', 'for a worker; `goal up` starts one']));
      if (status.workerPid !== null && status.waiting && isNewWait(`${status.turns} ${status.waiting.reason}`))
        print(rows(['Waiting', activityOf(status)]));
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
    draw(status) {
      if (isNewState(`${status.state} ${status.checksLack.join()}`)) printJson({ event: 'status', ...status });
    },
    clear: () => undefined,
  };
}

function milestonePrinter(): Screen['record'] {
  const [areNew, isNewBaseline] = [whenChanged(), whenChanged()];
  return ({ id }, entry) => {
    if (entry.type === 'evaluation' || entry.type === 'turn_end') print(turnLine(entry));
    if (entry.type !== 'outcome' || entry.outcome.kind !== 'prepared') return;
    // An amendment or a remark prepares the goal again. What has not changed is not shown twice.
    const { criteria, baseline } = entry.outcome;
    const lines = preparationLines(id, {
      ...entry.outcome,
      criteria: areNew(JSON.stringify(criteria)) ? criteria : [],
      baseline: isNewBaseline(JSON.stringify(baseline)) ? baseline : [],
    });
    if (lines) print(lines);
  };
}

function whenChanged(): (key: string) => boolean {
  let last: string | undefined;
  return (key) => last !== (last = key);
}
