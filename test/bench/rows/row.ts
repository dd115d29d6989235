import type { Contender } from '../contender.js';
import type { Figure } from '../figures.js';
import type { Ours } from '../ours.js';
import type { Exchange, Played, Plan, Workload } from '../workload.js';

export interface Bench<Side extends Contender> {
  contender: Side;
  workload: Workload;
  projects: string[];
  /** A row's full size, shrunk by `--scale`. */
  sized: (full: number) => number;
}

export type SharedRow = (bench: Bench<Contender>) => Promise<Figure[]>;
export type OwnRow = (bench: Bench<Ours>) => Promise<Figure[]>;

/** The time from each reply of this role to the next request. */
export function gapsAfter(role: Exchange['role'], exchanges: Exchange[]): number[] {
  return exchanges.flatMap((exchange, at) => {
    const next = exchanges[at + 1];
    return exchange.role === role && next ? next.receivedAt - exchange.repliedAt : [];
  });
}

export function untilFirst(roles: Exchange['role'][], played: Played): number {
  return (played.exchanges().find(({ role }) => roles.includes(role))?.receivedAt ?? Number.NaN) - played.launchedAt;
}

/** Starts this many goals, two at a time. */
export async function launchMany(workload: Workload, count: number, plan: Plan): Promise<Played[]> {
  const goals: Played[] = [];
  let left = count;
  const lane = async () => {
    while (left-- > 0) goals.push(await workload.launch(plan));
  };
  await Promise.all([lane(), lane()]);
  return goals;
}
