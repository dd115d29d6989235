import type { Bill } from './model/index.js';
import type { Scenario, Status } from './scenario.js';

/** Dollars per million tokens: input, output, five-minute write, one-hour write, read. Apart from the product's own. */
const PRICES: Record<string, number[]> = {
  'claude-opus-5-6': [4, 20, 5, 8, 0.2],
  'claude-sonnet-5-6': [2, 10, 2.5, 4, 0.1],
  'claude-haiku-5-5': [0.1, 0.5, 0.125, 0.2, 0.01],
};

const countsOf = (bill: Bill) => [bill.input, bill.output, bill.cacheWrite5m, bill.cacheWrite1h, bill.cacheRead];
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** What the model server would charge. */
export const billedUsd = (bills: Bill[]): number =>
  sum(bills.flatMap((bill) => countsOf(bill).map((tokens, at) => tokens * (PRICES[bill.model]?.[at] ?? NaN)))) / 1e6;

export const billedTokens = (bills: Bill[]): number => sum(bills.flatMap(countsOf));

/** As `finish`, but it is `goal start --wait` that waits. */
export async function runToEnd({ goal, view }: Scenario, ...args: string[]): Promise<Status> {
  await goal('start', '--wait', ...args);
  return view();
}

export async function resumeToEnd({ goalWith, view }: Scenario, args: string[] = [], env = {}): Promise<Status> {
  const { exitCode, stderr } = await goalWith({ env }, 'resume', ...args);
  if (exitCode !== 0) throw new Error(`goal resume exited ${exitCode}: ${stderr}`);
  await goalWith({}, 'watch');
  return view();
}
