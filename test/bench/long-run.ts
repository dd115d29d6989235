// One goal of many rounds: `npm run bench:long [ROUNDS]`. Exits 1 if it ends wrongly, slows down or grows.
import { readFileSync } from 'node:fs';
import { bash, met, notMet, text } from '../support/model/index.js';
import { pidOf } from '../../worker/stack/paths.js';
import { folderOf } from '../e2e/recovery/parts.js';
import { Scenario } from '../support/scenario.js';
import { Stack } from '../support/stack.js';
import { median, sum } from './figures.js';

const ROUNDS = Number(process.argv[2] ?? 2000);
const MAX_RATIO = 1.2;

interface Round {
  ms: number;
  workerMiB: number;
  /** A round costs more as the conversation grows, so only whole conversations can be compared. */
  conversation: number;
}

const stack = new Stack();
const rounds: Round[] = [];
let compactions = 0;
let lastVerdictAt = performance.now();

const user = await Scenario.create(stack, {
  model: { keepRequests: false },
  work: ({ turn, results }) =>
    results.length > 0 ? text('Done.') : bash(`echo ${turn} > round; seq ${turn} ${turn + 999}`),
  summary: () => text(`Summary ${++compactions}.`),
  verdict: () => {
    rounds.push({ ms: performance.now() - lastVerdictAt, workerMiB: workerMiB(), conversation: compactions });
    lastVerdictAt = performance.now();
    if (rounds.length % 100 === 0) console.error(`Round ${rounds.length}: ${describe(rounds.slice(-100))}`);
    return rounds.length < ROUNDS ? notMet('More rounds.') : met();
  },
});

try {
  const { id } = await user.start(
    'every round is done',
    '--check',
    'true',
    '--max-turns',
    'none',
    '--max-cost',
    'none',
  );
  const isOver = () => folderOf(stack, id).readPublished()?.clock.runningSince === null;
  await user.eventually('the goal to end', isOver, ROUNDS * 5000);
  const { state, turns, usage } = await user.status();
  const booked = usage.work.requests! + usage.evaluator.requests! + usage.audit.requests!;
  console.log(`Ended as ${state} after ${turns} rounds and ${compactions} compactions.`);
  console.log(`Requests: ${booked} in the journal, ${user.model.bills.length} at the model server.`);
  const isRight = state === 'met' && turns === ROUNDS && booked === user.model.bills.length;
  process.exitCode = isSteady() && isRight ? 0 : 1;
} finally {
  await user.dispose();
  await stack.dispose();
}

/** Compares the first and the last tenth of the whole conversations that follow the first compaction. */
function isSteady(): boolean {
  if (compactions < 3) throw new Error('There were too few compactions to compare. Ask for more rounds.');
  const span = Math.ceil((compactions - 1) / 10);
  const from = (start: number) => rounds.filter(({ conversation: it }) => it >= start && it < start + span);
  const [early, late] = [from(1), from(compactions - span)];
  const ratios = [meanMs(late) / meanMs(early), medianMiB(late) / medianMiB(early)];
  console.log(`The ${early.length} rounds after the first compaction: ${describe(early)}`);
  console.log(`The ${late.length} rounds before the last: ${describe(late)}`);
  console.log(`Ratios of time and memory: ${ratios.map((it) => it.toFixed(2)).join(', ')} (at most ${MAX_RATIO})`);
  return ratios.every((ratio) => ratio <= MAX_RATIO);
}

function describe(some: Round[]): string {
  return `${meanMs(some).toFixed(0)} ms a round, worker ${medianMiB(some).toFixed(0)} MiB`;
}

function meanMs(some: Round[]): number {
  return sum(some.map(({ ms }) => ms)) / some.length;
}

function medianMiB(some: Round[]): number {
  return median(some.map((round) => round.workerMiB));
}

function workerMiB(): number {
  const status = readFileSync(`/proc/${pidOf(stack.home, 'worker')}/status`, 'utf8');
  return Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1]) / 1024;
}
