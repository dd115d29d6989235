import { median } from '../figures.js';
import { gapsAfter, type OwnRow, untilFirst } from './row.js';

/** A later checkpoint is timed from outside, so its figure includes the diff and Temporal's commits. */
export const checkpoints: OwnRow = async ({ workload, sized }) => {
  const count = sized(50_000);
  const source = (n: number) => [`src/${n % 500}/module-${n}.js`, `export const value${n} = ${n};\n`.repeat(60)];
  const files = Object.fromEntries(Array.from({ length: count }, (_, n) => source(n)));
  await workload.run({ rounds: 1 });
  const small = await workload.run({ rounds: 1 });
  const large = await workload.run({ rounds: 10, files });

  const first = (goal: typeof small) => untilFirst(['other', 'step'], goal);
  const [firstStep] = gapsAfter('step', large.exchanges());
  const later = median(gapsAfter('closing', large.exchanges()));
  return [
    { measure: 'One file: start to first request', unit: 'ms', value: first(small) },
    { measure: `${count} files: start to first request`, unit: 'ms', value: first(large) },
    { measure: `${count} files: start to first work request`, unit: 'ms', value: untilFirst(['step'], large) },
    { measure: `${count} files: first step, which needs the first checkpoint`, unit: 'ms', value: firstStep },
    {
      measure: `${count} files: end of a turn to its evaluation, checkpoint included`,
      unit: 'ms',
      value: later,
      under: 500,
    },
  ];
};
