import { statSync } from 'node:fs';
import { join } from 'node:path';
import { bash, together } from '../../support/model/index.js';
import { MAIN } from '../../support/command.js';
import type { Figure } from '../figures.js';
import { timeNode } from '../meters.js';
import { listGoals, type Ours } from '../ours.js';
import type { Plan } from '../workload.js';
import { launchMany, type OwnRow } from './row.js';

const READERS = ['status', 'logs', 'diff', 'report', 'watch'];

/** The commands that read a goal, on one of the usual size and on one ten times that. */
export const commands: OwnRow = async ({ contender, workload, sized }) => {
  const figures = [await againstBareNode(contender, '`--help`', ['--help'], 2)];
  const known = new Set<string>();
  for (const turns of [sized(25), sized(250)]) {
    await workload.run({ turns, outputBytes: 2048 });
    const { id } = (await listGoals(contender)).filter((goal) => !known.has(goal.id))[0];
    known.add(id);
    for (const name of READERS) {
      const measure = `\`${name}\` of ${turns} turns`;
      figures.push(await againstBareNode(contender, measure, [name, id], name === 'status' ? 6 : undefined));
    }
  }
  await workload.launch({ turns: 1, intercept: () => bash('sleep 600') });
  const { id } = (await listGoals(contender)).filter((goal) => !known.has(goal.id))[0];
  figures.push(await againstBareNode(contender, '`status` of a running goal', ['status', id], 6));
  await contender.stack.run(['clear', id]);
  return [...figures, await againstBareNode(contender, '`guard`', ['guard', 'ls'])];
};

/** The commands that act on a goal, in an order in which each is allowed. Each runs once, since it changes the goal. */
export const controls: OwnRow = async ({ contender, workload, sized }) => {
  const figures: Figure[] = [];
  for (const turns of [sized(25), sized(250)]) {
    let isBusy = false;
    const goal = await workload.launch({
      turns,
      outputBytes: 2048,
      intercept({ turn, step }) {
        if (turn <= turns) return undefined;
        isBusy = true;
        return step === 1 ? bash('sleep 600') : undefined;
      },
    });
    await goal.ended();
    const [{ id }] = await listGoals(contender);
    const env = { ...contender.stack.env, ANTHROPIC_BASE_URL: workload.model.url, ANTHROPIC_API_KEY: goal.key };
    const time = async (...args: string[]) => {
      const { ms } = await timeNode([MAIN, ...args], { env }, 1);
      figures.push({ measure: `\`${args[0]}\` of ${turns} turns`, unit: 'ms', value: ms });
    };
    await time('resume', id);
    await workload.until('the resumed goal to work', () => isBusy);
    await time('say', id, 'Go on.');
    await time('amend', id, '--max-time', '13h');
    await time('clear', id);
    await time('verify', id);
    await time('restore', id, '--turn', '0');
    await time('prune', id, '--yes');
  }
  return figures;
};

export const list: OwnRow = async ({ contender, workload, sized }) => {
  const count = sized(1000);
  for (const goal of await launchMany(workload, count, { turns: 1 })) await goal.judged();
  const listed = (await listGoals(contender)).length;
  return [await againstBareNode(contender, `\`list\` of ${listed} goals`, ['list'], 10)];
};

/** The journal is a real one: a goal prints until it has that size. */
export const logs: OwnRow = async ({ contender, workload, sized }) => {
  const { stack } = contender;
  let next = 1_000_000;
  const flood = () => together(...Array.from({ length: 10 }, () => bash(`seq ${next} ${(next += 1000)}`)));
  const plan: Plan = { turns: Number.POSITIVE_INFINITY, intercept: ({ step }) => (step <= 3 ? flood() : undefined) };
  const goal = await workload.launch(plan);
  const [{ id }] = await listGoals(contender);
  const megabytes = () => statSync(join(stack.folderOf(id), 'journal.jsonl')).size / 1e6;
  await workload.until('a large journal', () => goal.exchanges().length > 2 && megabytes() >= sized(100));
  plan.turns = 0;
  await goal.ended();

  const { ms, peakMiB } = await timeNode([MAIN, 'logs', id], { env: stack.env }, 3);
  const floor = await timeNode([MAIN, 'status', id], { env: stack.env }, 3);
  const measure = `\`logs\` of a ${Math.round(megabytes())} MB journal`;
  return [
    { measure, unit: 'ms', value: ms },
    { measure: `${measure}: peak memory`, unit: 'MiB', value: peakMiB },
    { measure: '`status` of the same goal: peak memory', unit: 'MiB', value: floor.peakMiB },
  ];
};

async function againstBareNode({ stack }: Ours, name: string, args: string[], under?: number): Promise<Figure> {
  const options = { env: stack.env, cwd: stack.workspace().path };
  const bare = await timeNode(['-e', '0'], options);
  const { ms } = await timeNode([MAIN, ...args], options);
  return {
    measure: `${name} (${Math.round(ms)} ms), against \`node -e 0\``,
    unit: 'times',
    value: ms / bare.ms,
    under,
  };
}
