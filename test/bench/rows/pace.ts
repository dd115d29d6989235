import { median, sum } from '../figures.js';
import type { Exchange, Played } from '../workload.js';
import { gapsAfter, type SharedRow, untilFirst } from './row.js';

export const pace: SharedRow = async ({ workload, sized }) => {
  await workload.run({ turns: 2 });
  const runs: Played[] = [];
  for (let run = 0; run < sized(7); run++) runs.push(await workload.run({ turns: 20 }));

  const across = (measure: (run: Played) => number | number[]) => median(runs.flatMap(measure));
  const step = across((run) => gapsAfter('step', run.exchanges()));
  const turn = across((run) => turnTimes(run.exchanges()));
  const first = across((run) => untilFirst(['other', 'step'], run));
  const firstWork = across((run) => untilFirst(['step'], run));
  return [
    { measure: 'Step: reply sent to next request', unit: 'ms', value: step, ratioAtMost: 0.5 },
    { measure: 'Turn: three steps and an evaluation', unit: 'ms', value: turn, ratioAtMost: 1 },
    { measure: 'Start to first request', unit: 'ms', value: first, ratioAtMost: 2.5 },
    { measure: 'Start to first work request', unit: 'ms', value: firstWork },
  ];
};

/** From one verdict to the next, less the model server's own time. */
function turnTimes(exchanges: Exchange[]): number[] {
  const verdicts = exchanges.flatMap(({ role }, at) => (role === 'verdict' ? at : []));
  return verdicts.slice(1).map((end, turn) => {
    const span = exchanges.slice(verdicts[turn], end + 1);
    return sum(span.slice(1).map(({ receivedAt }, at) => receivedAt - span[at].repliedAt));
  });
}
