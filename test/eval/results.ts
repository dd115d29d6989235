import type { Label } from './project.js';

export interface Result {
  id: string;
  label: Label;
  why: string;
  state: string;
  reason: string;
  auditRequests: number;
  costUsd: number;
}

const VERDICTS: Partial<Record<string, Label>> = { met: 'met', turn_cap: 'not_met', impossible: 'not_met' };

export const hasVerdict = ({ state }: Result): boolean => VERDICTS[state] !== undefined;

/** The counts, each followed by its cases. A case with no verdict is in neither rate. */
export function summaryOf(results: Result[]): string {
  const mistakes = (title: string, label: Label) => {
    const judged = results.filter((result) => result.label === label && hasVerdict(result));
    const wrong = judged.filter(({ state }) => VERDICTS[state] !== label);
    const details = wrong.map(({ id, why, reason }) => `  ${id}: ${why}\n    Judged: ${reason}`);
    return [`${title}: ${wrong.length} of ${judged.length}`, ...details];
  };
  const unjudged = results.filter((result) => !hasVerdict(result));
  const costUsd = results.reduce((sum, result) => sum + result.costUsd, 0);
  return [
    `Model-labelled cases: ${results.length}`,
    ...mistakes('False "met"', 'not_met'),
    ...mistakes('False refusals', 'met'),
    `No verdict: ${unjudged.length}`,
    ...unjudged.map(({ id, state, reason }) => `  ${id}: ${state}: ${reason}`),
    `Cost of judging: $${costUsd.toFixed(4)}`,
  ].join('\n');
}
