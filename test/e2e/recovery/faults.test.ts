// Kills the stack at random moments. FAULT_KILLS and FAULT_SEED set how often and when; see `npm run test:faults`.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pidOf } from '../../../worker/stack/paths.js';
import { median } from '../../bench/figures.js';
import { withClaudeCode } from '../../support/claude-code.js';
import { eventually, processesWith, processTree, Stack } from '../../support/e2e.js';
import { processesIn, signal } from '../../support/processes.js';
import { audit } from './audit.js';
import { FaultGoal } from './fault-goal.js';
import { folderOf, powerOff, send } from './parts.js';

const KILLS = Number(process.env.FAULT_KILLS ?? 4);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const PATIENCE_MS = 60_000;

const PARTS = ['worker', 'worker', 'worker', 'server', 'server', 'supervisor', 'all'] as const;
const AGENTS = [
  { agent: 'builtin', kills: KILLS, victims: PARTS, options: async () => ({}) },
  {
    agent: 'claude',
    kills: Math.ceil(KILLS / 2),
    victims: ['claude', 'claude', 'worker', 'worker', 'server', 'all'] as const,
    options: withClaudeCode,
  },
];

interface Fault {
  victim: (typeof PARTS)[number] | 'claude';
  /** With 0, it falls on the recovery from the last one. */
  afterRequests: number;
  afterMs: number;
}

const stack = new Stack();
const nothingSeen = () => ({ goals: 0, victims: [] as string[], moments: [] as string[], recoveryMs: [] as number[] });
let seen = nothingSeen();
afterAll(() => stack.dispose());

test.each(AGENTS)(
  `$kills kills with the agent $agent and seed ${SEED} break no invariant`,
  async ({ agent, kills, victims, options }) => {
    seen = nothingSeen();
    const fault = fc.record({
      victim: fc.constantFrom<Fault['victim']>(...victims),
      afterRequests: fc.integer({ min: 0, max: 5 }),
      afterMs: fc.integer({ min: 0, max: 120 }),
    });
    const faults = fc.sample(fc.noBias(fault), { seed: SEED, numRuns: kills });
    while (faults.length > 0) {
      const goal = await FaultGoal.start(stack, await options(), (seen.goals + Number(agent === 'claude')) % 2 === 0);
      try {
        await audit(goal, await harass(goal, faults));
        expect(claudeProcesses()).toEqual([]);
        seen.goals++;
      } finally {
        await Promise.all([goal.scenario.dispose(), goal.next?.scenario.dispose()]);
      }
    }
    expect(seen.victims).toHaveLength(kills);
    if (process.env.FAULT_KILLS) process.stdout.write(summary());
  },
  (KILLS + 1) * PATIENCE_MS,
);

/** Uses up faults until the goal has ended, and tells how many. */
async function harass(goal: FaultGoal, faults: Fault[]): Promise<number> {
  const { scenario, id } = goal;
  const { requests } = scenario.model;
  const hasEnded = () => folderOf(stack, id).readPublished()?.endedAt;
  const moreRequests = async (count: number) => {
    const wanted = requests.length + count;
    for (const end = Date.now() + PATIENCE_MS; requests.length < wanted && !hasEnded(); await setTimeout(2)) {
      if (Date.now() > end)
        throw new Error(`Stuck after killing ${seen.victims.at(-1)}.\n${await scenario.describe()}`);
    }
  };

  const planned = faults.length;
  for (let next = faults[0]; next; next = faults[0]) {
    await moreRequests(next.afterRequests);
    await setTimeout(next.afterMs);
    if (hasEnded()) break;
    faults.shift();
    const killedAt = await strike(goal, next);
    if (killedAt === undefined || !faults[0]?.afterRequests) continue;
    await moreRequests(1);
    if (!hasEnded()) seen.recoveryMs.push(performance.now() - killedAt);
  }
  await scenario.eventually('the goal to end', hasEnded, PATIENCE_MS);
  return planned - faults.length;
}

/** Gives the time of the kill, if it took the worker from a stack that was otherwise whole. */
async function strike({ id, marker }: FaultGoal, { victim, afterRequests }: Fault): Promise<number | undefined> {
  const isWhole = afterRequests > 0 && seen.victims.at(-1) === 'worker';
  const doomed = [
    ...(victim === 'worker' ? processesWith(marker) : []),
    ...(victim === 'worker' || victim === 'claude' ? claudeProcesses() : []),
  ].map(({ pid }) => pid);
  const killed = await kill(victim);
  const killedAt = performance.now();
  seen.victims.push(victim);
  seen.moments.push(lastEntryOf(id));
  await eventually('no orphan to be left', () => processTree([killed ?? 0, ...doomed]).length === 0);
  // With both of those that revive each other gone, only the service or the user brings the stack back.
  if (!pidOf(stack.home, 'supervisor') && !pidOf(stack.home, 'worker')) await stack.up();
  return victim === 'worker' && isWhole ? killedAt : undefined;
}

async function kill(victim: Fault['victim']): Promise<number | void> {
  if (victim === 'all') return powerOff(stack);
  if (victim !== 'claude') return send('SIGKILL', stack, victim);
  for (const { pid, command } of claudeProcesses()) if (!command.startsWith('/bin/sh')) signal(pid, 'SIGKILL');
}

/** With their watchers. */
const claudeProcesses = () => processesIn(join(stack.home, 'claude-code'));

function lastEntryOf(id: string): string {
  const { type = 'nothing', role = '', tool = '' } = folderOf(stack, id).readLive() ? stack.journalOf(id).at(-1)! : {};
  return [role, tool, type].join(' ').trim().replace(/ +/, ' ');
}

function summary(): string {
  const used = (items: string[]) =>
    [...new Set(items)].map((item) => `${items.filter((each) => each === item).length} ${item}`).join(', ');
  const times = seen.recoveryMs.map(Math.round);
  return [
    `${seen.victims.length} kills over ${seen.goals} goals, with no violation: ${used(seen.victims)}.`,
    `The journal's last entry at the kill: ${used(seen.moments)}.`,
    times.length > 0
      ? `From a worker's kill to the next request: median ${median(times)} ms, most ${Math.max(...times)} ms (of ${times.length}).\n`
      : '',
  ].join('\n');
}
