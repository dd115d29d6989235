import type { View } from '../../activities/home/view.js';
import type { EntryOf } from '../../activities/journal/entries.js';
import { hasEnded } from '../../workflows/status.js';
import { livePanel, roundLine } from './live.js';
import { activityOf, checkRows, criteriaRows } from './parts.js';
import { print, printJson, rows } from './terminal.js';

/** Where a followed goal is shown: a live panel on a terminal, plain lines in a pipe, or an event a line. */
export interface Screen {
  /** Says what is new in the status, if anything is. */
  note(view: View): void;
  round(view: View, entry: EntryOf<'evaluation' | 'turn_end'>): void;
  draw(view: View): void;
  clear(): void;
}

export async function openScreen(json: boolean): Promise<Screen> {
  if (json) return jsonScreen();
  const isLive = process.stdout.isTTY && process.env.TERM !== 'dumb';
  const panel = isLive ? (await import('log-update')).createLogUpdate(process.stdout, { showCursor: true }) : undefined;
  const say = (text: string): void => {
    panel?.clear();
    if (text) print(text);
  };
  const isNewCriteria = whenChanged();
  const isNewWait = whenChanged();
  return {
    note(view) {
      const criteria = view.criteria.map((criterion) => ({ ...criterion, met: null, evidence: [] }));
      if (view.prepared && !hasEnded(view.state) && isNewCriteria(JSON.stringify(criteria))) {
        say(rows(...criteriaRows(criteria), ...(view.turns === 0 ? checkRows(view.checks, 'Baseline') : [])));
      }
      if (panel || hasEnded(view.state)) return;
      if (view.workerPid === null && isNewWait('worker')) say(rows(['Waiting', 'for a worker; `goal up` starts one']));
      if (view.workerPid !== null && view.waiting && isNewWait(`${view.turns} ${view.waiting.reason}`))
        say(rows(['Waiting', activityOf(view)]));
    },
    round: (_view, entry) => say(roundLine(entry)),
    draw: (view) => panel?.(livePanel(view)),
    clear: () => panel?.clear(),
  };
}

function jsonScreen(): Screen {
  const isNewState = whenChanged();
  return {
    note: () => undefined,
    round({ id }, entry) {
      if (entry.type === 'turn_end') return printJson({ event: 'round', id, turn: entry.turn });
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

function whenChanged(): (key: string) => boolean {
  let last: string | undefined;
  return (key) => last !== (last = key);
}
