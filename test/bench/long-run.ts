// One goal of many turns: `npm run bench:long [TURNS]`. Exits 1 if it ends wrongly, slows down or grows.
import { readFileSync } from 'node:fs';
import { bash, met, notMet, text } from '../support/model/index.js';
import { pidOf } from '../../worker/stack/paths.js';
import { folderOf } from '../e2e/recovery/parts.js';
import { Scenario } from '../support/scenario.js';
import { Stack } from '../support/stack.js';
import { median, sum } from './figures.js';

const TURNS = Number(process.argv[2] ?? 2000);
const MAX_RATIO = 1.2;

interface Turn {
  ms: number;
  workerMiB: number;
  /** A turn costs more as the conversation grows, so only whole conversations can be compared. */
  conversation: number;
}

const stack = new Stack();
const turns: Turn[] = [];
let compactions = 0;
let lastVerdictAt = performance.now();

const user = await Scenario.create(stack, {
  model: { keepRequests: false },
  work: ({ turn, results }) =>
    results.length > 0 ? text('Done.') : bash(`echo ${turn} > turn; seq ${turn} ${turn + 999}`),
  summary: () => text(`Summary ${++compactions}.`),
  verdict: () => {
    turns.push({ ms: performance.now() - lastVerdictAt, workerMiB: workerMiB(), conversation: compactions });
    lastVerdictAt = performance.now();
    if (turns.length % 100 === 0) console.error(`Turn ${turns.length}: ${describe(turns.slice(-100))}`);
    return turns.length < TURNS ? notMet('More turns.') : met();
  },
});

try {
  const { id } = await user.start('every turn is done', '--check', 'true', '--max-turns', 'none', '--max-cost', 'none');
  const isOver = () => folderOf(stack, id).readPublished()?.clock.runningSince === null;
  await user.eventually('the goal to end', isOver, TURNS * 5000);
  const { state, turns: judged, usage } = await user.status();
  const booked = usage.work.requests! + usage.evaluator.requests! + usage.audit.requests!;
  console.log(`Ended as ${state} after ${judged} turns and ${compactions} compactions.`);
  console.log(`Requests: ${booked} in the journal, ${user.model.bills.length} at the model server.`);
  const isRight = state === 'met' && judged === TURNS && booked === user.model.bills.length;
  process.exitCode = isSteady() && isRight ? 0 : 1;
} finally {
  await user.dispose();
  await stack.dispose();
}

/** Compares the first and the last tenth of the whole conversations that follow the first compaction. */
function isSteady(): boolean {
  if (compactions < 3) throw new Error('There were too few compactions to compare. Ask for more turns.');
  const span = Math.ceil((compactions - 1) / 10);
  const from = (start: number) => turns.filter(({ conversation: it }) => it >= start && it < start + span);
  const [early, late] = [from(1), from(compactions - span)];
  const ratios = [meanMs(late) / meanMs(early), medianMiB(late) / medianMiB(early)];
  console.log(`The ${early.length} turns after the first compaction: ${describe(early)}`);
  console.log(`The ${late.length} turns before the last: ${describe(late)}`);
  console.log(`Ratios of time and memory: ${ratios.map((it) => it.toFixed(2)).join(', ')} (at most ${MAX_RATIO})`);
  return ratios.every((ratio) => ratio <= MAX_RATIO);
}

function describe(some: Turn[]): string {
  return `${meanMs(some).toFixed(0)} ms a turn, worker ${medianMiB(some).toFixed(0)} MiB`;
}

function meanMs(some: Turn[]): number {
  return sum(some.map(({ ms }) => ms)) / some.length;
}

function medianMiB(some: Turn[]): number {
  return median(some.map((turn) => turn.workerMiB));
}

function workerMiB(): number {
  const status = readFileSync(`/proc/${pidOf(stack.home, 'worker')}/status`, 'utf8');
  return Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1]) / 1024;
}
