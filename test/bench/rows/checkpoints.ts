import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { MAIN } from '../../support/command.js';
import { bytesIn } from '../../support/disk-use.js';
import { bash } from '../../support/model/index.js';
import { type Figure, median } from '../figures.js';
import { timeNode } from '../meters.js';
import { listGoals } from '../ours.js';
import { gapsAfter, type OwnRow, untilFirst } from './row.js';

export const checkpoints: OwnRow = async (bench) => [...(await manyFiles(bench)), ...(await largeFile(bench))];

/** A later checkpoint is timed from outside, so its figure includes the diff and Temporal's commits. */
const manyFiles: OwnRow = async ({ contender, workload, sized }) => {
  const count = sized(200_000);
  const source = (n: number) => [`src/${n % 500}/module-${n}.js`, `export const value${n} = ${n};\n`.repeat(60)];
  const files = Object.fromEntries(Array.from({ length: count }, (_, n) => source(n)));
  await workload.run({ turns: 1 });
  const small = await workload.run({ turns: 1 });
  const large = await workload.run({ turns: 10, files });
  const [{ id }] = await listGoals(contender);
  const restore = await timeNode([MAIN, 'restore', id, '--turn', '0'], { env: contender.stack.env }, 1);

  const first = (goal: typeof small) => untilFirst(['other', 'step'], goal);
  const [firstStep] = gapsAfter('step', large.exchanges());
  const later = median(gapsAfter('closing', large.exchanges()));
  const ofLarge = (what: string, value: number, under?: number): Figure => ({
    measure: `${count} files: ${what}`,
    unit: 'ms',
    value,
    under,
  });
  return [
    { measure: 'One file: start to first request', unit: 'ms', value: first(small) },
    ofLarge('start to first request', first(large)),
    ofLarge('start to first work request', untilFirst(['step'], large)),
    ofLarge('first step, which needs the first checkpoint', firstStep),
    ofLarge('first turn, from the start to its evaluation', untilFirst(['verdict'], large), 8000),
    ofLarge('end of a turn to its evaluation, checkpoint included', later, 2000),
    ofLarge('`restore` of one file', restore.ms, 3000),
  ];
};

const largeFile: OwnRow = async ({ contender, workload, sized }) => {
  const [megabytes, turns] = [sized(30), 10];
  const size = megabytes * 1e6;
  const changeByte = (turn: number) =>
    bash(`printf x | dd of=data.bin bs=1 seek=${Math.floor((size * turn) / (turns + 1))} conv=notrunc`);
  await workload.run({
    turns,
    files: { 'data.bin': randomBytes(size) },
    intercept: ({ turn, step }) => (step === 1 ? changeByte(turn) : undefined),
  });
  const [{ id }] = await listGoals(contender);
  const growth = bytesIn(join(contender.stack.folderOf(id), 'checkpoints')) - size;
  const measure = `Growth of the checkpoints in ${turns} turns that each change one byte of a ${megabytes} MB file`;
  return [{ measure, unit: 'KB', value: growth / 1000, under: 1000 }];
};
