import { availableParallelism, cpus } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, Option } from 'commander';
import type { Contender } from './contender.js';
import { type Figure, table } from './figures.js';
import { rerunIsolated } from './isolation.js';
import { startOurs } from './ours.js';
import { startPeer } from './peer.js';
import { bytes } from './rows/bytes.js';
import { checkpoints } from './rows/checkpoints.js';
import { commands, controls, list, logs } from './rows/commands.js';
import { waiting, working } from './rows/crowd.js';
import { dollars } from './rows/dollars.js';
import { memory } from './rows/memory.js';
import { neighbours } from './rows/neighbours.js';
import { pace } from './rows/pace.js';
import { project } from './rows/project.js';
import type { Bench } from './rows/row.js';
import { Workload } from './workload.js';

const SHARED = { pace, bytes, dollars, memory };
const ROWS = { ...SHARED, working, waiting, commands, controls, list, logs, checkpoints, neighbours, project };

const program = new Command('npm run bench --')
  .description('Measures the built command against a scripted model, on Linux, and prints a Markdown table.')
  .addArgument(new Argument('[rows...]', 'what to measure; all by default').choices(Object.keys(ROWS)))
  .option('--peer <path>', 'a Claude Code binary to measure too; all then runs with no network but loopback')
  .option('--peer-only', 'leave `goal` out')
  .option('--project <paths...>', 'git repositories for the row `project`, which clones them', [])
  .option('--scale <fraction>', 'shrink the counts of goals, runs, files and megabytes', Number, 1)
  .addOption(new Option('--isolated').hideHelp())
  .parse();

const { peer, peerOnly, scale, isolated, project: projects } = program.opts();
if (!(scale > 0)) program.error('--scale takes a number above 0, such as 0.1.');
if (peerOnly && !peer) program.error('--peer-only needs --peer <path>.');
if (peer && !isolated) process.exit(rerunIsolated());

let stopping = false;
const interrupted = new Promise<void>((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve)).then(() => {
  stopping = true;
  return [];
});

const [ours, peers]: Figure[][] = [[], []];
for (const name of program.args.length > 0 ? program.args : Object.keys(ROWS)) {
  if (!peerOnly) ours.push(...(await measure(`${name}: goal`, ROWS[name], startOurs)));
  if (peer && name in SHARED)
    peers.push(...(await measure(`${name}: peer`, SHARED[name], () => startPeer(resolve(peer)))));
}
console.log(table(ours, peers));
console.log(`\nScripted model; Node ${process.version}; ${availableParallelism()} cores of ${cpus()[0]?.model}.`);
// A row that was cut short may still hold timers.
process.exit(stopping ? 130 : process.exitCode);

/** Each row gets a fresh contender. One that fails is reported, and the others still run. */
async function measure<Side extends Contender>(
  title: string,
  row: (bench: Bench<Side>) => Promise<Figure[]>,
  start: () => Side | Promise<Side>,
): Promise<Figure[]> {
  if (stopping) return [];
  console.error(`Measuring ${title}`);
  const contender = await start();
  const workload = await Workload.start(contender);
  const sized = (full: number) => Math.max(2, Math.round(full * scale));
  try {
    return await Promise.race([row({ contender, workload, sized, projects }), interrupted]);
  } catch (error) {
    console.error(`${title} failed:`, error);
    process.exitCode = 1;
    return [];
  } finally {
    await contender.dispose();
    await workload.model.close();
  }
}
