import { setTimeout } from 'node:timers/promises';
import { gate, wait } from '../../support/model/index.js';
import { median } from '../figures.js';
import { corePercent, memoryMiB } from '../meters.js';
import { listGoals, type Ours } from '../ours.js';
import type { Played } from '../workload.js';
import { gapsAfter, launchMany, type OwnRow } from './row.js';

const SAMPLES = 5;
const SAMPLE_SECONDS = 5;
const SETTLING_MS = 5000;
/** How much slower than the first few the later goals may start. */
const SLOWING = 1.3;

/** All goals are held in mid-turn, one more must pass them by, and then all run on at once. */
export const working: OwnRow = async ({ contender, workload, sized }) => {
  const count = sized(200);
  const { hold, release } = gate();
  let held = 0;
  const goals = await launchMany(workload, count, {
    turns: 3,
    intercept({ turn, step }, usual) {
      if (turn > 1 || step !== 2) return undefined;
      held++;
      return hold(usual);
    },
  });
  await workload.until(`${count} goals in mid-turn`, () => held === count);
  const passer = longestWait([await workload.run({ turns: 3 })]);
  release();
  for (const goal of goals) await goal.judged();
  return [
    { measure: `${count} goals in mid-turn: another's wait for its evaluation`, unit: 'ms', value: passer },
    { measure: `${count} goals at once: longest wait for an evaluation`, unit: 'ms', value: longestWait(goals) },
    { measure: `${count} goals at once: met`, unit: 'goals', value: (await countMet(contender)) - 1, exactly: count },
  ];
};

/** All goals sleep until one moment, which is set by how long the first few took to start. */
export const waiting: OwnRow = async ({ contender, workload, sized }) => {
  const count = sized(2000);
  const roots = await contender.roots();
  const trial = await launchMany(workload, 30, { turns: 1 });
  const msAGoal = (SLOWING * (performance.now() - trial[0].launchedAt)) / trial.length;
  for (const goal of trial) await goal.judged();
  await setTimeout(SETTLING_MS);
  const idle = await restingPercent(roots);

  const quietMs = SETTLING_MS + SAMPLES * SAMPLE_SECONDS * 1000;
  const wakeAt = performance.now() + count * msAGoal + 2 * quietMs;
  let asleep = 0;
  const goals = await launchMany(workload, count, {
    turns: 1,
    intercept({ step }) {
      if (step !== 2) return undefined;
      asleep++;
      return wait(Math.max(1, Math.ceil((wakeAt - performance.now()) / 1000)));
    },
  });
  await workload.until(`${count} waiting goals`, () => asleep === count);
  if (performance.now() + quietMs > wakeAt) throw new Error('The goals started too slowly to be all waiting at once.');
  await setTimeout(SETTLING_MS);
  const busy = await restingPercent(roots);
  const memory = memoryMiB(roots);

  await setTimeout(Math.max(0, wakeAt - performance.now()));
  for (const goal of goals) await goal.judged();
  const wakingMs = performance.now() - wakeAt;
  const met = (await countMet(contender)) - trial.length;
  return [
    { measure: 'Idle stack: share of a core', unit: '%', value: idle, under: 2 },
    { measure: `${count} goals waiting: share of a core`, unit: '%', value: busy, under: 2 },
    { measure: `${count} goals waiting: memory (PSS)`, unit: 'MiB', value: memory },
    { measure: `${count} goals waking at once: time to the last verdict`, unit: 'ms', value: wakingMs },
    { measure: `${count} goals waiting: met after waking`, unit: 'goals', value: met, exactly: count },
  ];
};

/** A median, since the worker has one burst of work, at no fixed time, in the first minute of its rest. */
async function restingPercent(roots: number[]): Promise<number> {
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await corePercent(roots, SAMPLE_SECONDS));
  return median(samples);
}

function longestWait(goals: Played[]): number {
  return Math.max(...goals.flatMap((goal) => gapsAfter('closing', goal.exchanges())));
}

/** Gives the last verdicts up to a minute to take effect. */
async function countMet(ours: Ours): Promise<number> {
  for (let tries = 1; ; tries++) {
    const states = (await listGoals(ours)).map(({ state }) => state);
    if (!states.includes('evaluating') || tries === 60) return states.filter((state) => state === 'met').length;
    await setTimeout(1000);
  }
}
