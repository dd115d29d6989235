import { setTimeout } from 'node:timers/promises';
import { gate } from '../../support/model/index.js';
import { memoryMiB } from '../meters.js';
import type { Plan } from '../workload.js';
import { launchMany, type SharedRow } from './row.js';

const SETTLING_MS = 3000;

/** A goal in mid-turn has run one command and awaits the model's next reply. */
export const memory: SharedRow = async ({ contender, workload, sized }) => {
  const { hold } = gate();
  let held = 0;
  const plan: Plan = {
    turns: 1,
    intercept({ step }, usual) {
      if (step !== 2) return undefined;
      held++;
      return hold(usual);
    },
  };
  const memoryWith = async (goals: number) => {
    await launchMany(workload, goals - held, plan);
    await workload.until(`${goals} goals in mid-turn`, () => held === goals);
    await setTimeout(SETTLING_MS);
    return memoryMiB(await contender.roots());
  };

  const goals = sized(50);
  const one = await memoryWith(1);
  const all = await memoryWith(goals);
  return [
    { measure: 'Memory (PSS) with one goal in mid-turn', unit: 'MiB', value: one, ratioAtMost: 2 },
    { measure: `Memory (PSS) with ${goals} goals in mid-turn`, unit: 'MiB', value: all, ratioAtMost: 0.5 },
    { measure: 'Memory of each further goal', unit: 'MiB', value: (all - one) / (goals - 1), under: 4 },
  ];
};
