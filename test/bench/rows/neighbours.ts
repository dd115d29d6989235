import { delay } from '../../support/model/index.js';
import type { Files } from '../../support/workspace.js';
import type { Figure } from '../figures.js';
import { peakMemoryMiB } from '../meters.js';
import { listGoals } from '../ours.js';
import type { Plan } from '../workload.js';
import type { OwnRow } from './row.js';

/** A test file whose names and lines are like no other's. It is also run in the goal's shell, so it uses nothing else. */
const suite = (name: string, cases: number) =>
  Array.from(
    { length: cases },
    (_, n) => `test('${name} ${n}', () => {\n  expect(run('${name}', ${n})).toBe(${n * 7});\n});\n`,
  ).join('');

/** The goal's own command writes its files, so that they count as its changes. */
const writing = (code: string) =>
  `node - <<'END'\nconst fs = require('fs'), suite = ${suite.toString()};\n${code}\nEND`;

const filesOf = (count: number, file: (n: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));

/** One goal takes small steps for as long as another does something large. */
export const neighbours: OwnRow = async ({ contender, workload, sized }) => {
  const [replaced, added, checkpointed] = [sized(3000), sized(100), sized(200_000)];
  const inOneStep = (command: string): Plan['intercept'] => {
    return ({ step }) => (step === 1 ? contender.shell(command) : undefined);
  };

  const longestWait = async (what: string, plan: Omit<Plan, 'turns'>): Promise<Figure> => {
    const bystander = await workload.launch({ turns: Infinity, intercept: (_, usual) => delay(50, usual) });
    const large = await workload.launch({ ...plan, turns: 1 });
    await large.judged();
    const during = bystander.exchanges().filter(({ repliedAt }) => repliedAt > large.launchedAt);
    for (const { id } of await listGoals(contender)) await contender.stack.run(['clear', id]);
    const waits = during.slice(1).map(({ receivedAt }, at) => receivedAt - during[at].repliedAt);
    return {
      measure: `Longest wait of one goal while another ${what}`,
      unit: 'ms',
      value: Math.max(...waits),
      under: 1000,
    };
  };

  const adding = await longestWait(`adds ${Math.round(added * 0.83)} MB of tests`, {
    intercept: inOneStep(
      writing(`for (let n = 0; n < ${added}; n++) fs.writeFileSync('a' + n + '.test.js', suite('added' + n, 11_100));`),
    ),
  });
  const peak = peakMemoryMiB((await contender.stack.up()).workerPid);
  const replacing = await longestWait(`replaces ${replaced} test files`, {
    files: filesOf(replaced, (n) => [`test/old${n}.test.js`, suite(`old${n}`, 30)]),
    intercept: inOneStep(
      writing(`for (let n = 0; n < ${replaced}; n++) {
        fs.renameSync('test/old' + n + '.test.js', 'test/new' + n + '.test.js');
        fs.writeFileSync('test/new' + n + '.test.js', suite('new' + n, 30));
      }`),
    ),
  });
  const checkpointing = await longestWait(`checkpoints ${checkpointed} files`, {
    files: filesOf(checkpointed, (n) => [`src/${n % 500}/module-${n}.js`, `export const value = ${n};\n`]),
  });
  return [
    adding,
    { measure: "The same: the worker's peak memory", unit: 'MiB', value: peak, under: 500 },
    replacing,
    checkpointing,
  ];
};
