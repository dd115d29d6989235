// The worker process: the one place where the activities, Temporal and the local stack are put together.
import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import { trackDowntime } from '../activities/store/downtime.js';
import { GoalFolder } from '../activities/store/goal-folder.js';
import { openHome } from '../activities/store/home.js';
import { IdSet } from '../activities/store/id-set.js';
import { KeepAwake } from '../activities/runtime/keep-awake.js';
import { Runners } from '../activities/runtime/runners.js';
import { errorMessage } from '../activities/util/files.js';
import { attempt } from '../activities/util/inspect.js';
import { Reconciler } from './reconciler.js';
import { installRuntime, workerOptions } from './options.js';
import { deletePrunedHistories } from './pruned-histories.js';
import { createSinks } from './sinks.js';
import { openLog } from './stack/log.js';
import { temporalTarget } from './stack/target.js';
import { claimWorker } from './stack/worker-claim.js';
import { Workflows } from './temporal.js';

const STEP_GRACE_MS = 4000;
const SHUTDOWN_MS = 1500;

const home = openHome();
const claim = claimWorker(home);
if (!claim) throw new Error(`A worker already runs for ${home}.`);

const log = openLog(home, 'worker');
const warn = (goal: string, error: unknown): void => log.warn({ goal }, errorMessage(error));
// One goal's stray failure must not take the others down.
process.on('unhandledRejection', (error) => log.error({ err: error }, 'Unhandled rejection'));
installRuntime(log);

const { connection: settings, namespace, taskQueue } = await temporalTarget(home, process.env);
const connection = await NativeConnection.connect(settings);
const awake = new KeepAwake((problem) => log.info(problem));
// A goal that waits on a timer publishes nothing to a new worker until it wakes.
const active = new IdSet(home, 'active').ids().map((id) => attempt(() => new GoalFolder(home, id).readPublished()));
awake.follow(...active.flatMap((goal) => (goal?.settings ? [goal] : [])));
const runners = new Runners(warn, awake);
const workflows = new Workflows(new Client({ connection, namespace }), taskQueue);
const reconciler = new Reconciler(home, workflows, runners, warn);
const worker = await Worker.create({
  ...workerOptions(),
  connection,
  namespace,
  taskQueue,
  activities: createActivities({ home, runners, launched: (id) => reconciler.launched(id) }),
  sinks: createSinks(home, runners, warn),
});

for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void shutDown());
trackDowntime(home);
const running = worker.run();
reconciler.start();
const stopDeleting = deletePrunedHistories(home, workflows, warn);
claim.ready();
log.info({ taskQueue, address: settings.address }, 'Worker started');
await running;
await runners.windDown(STEP_GRACE_MS);
process.exit();

async function shutDown(): Promise<void> {
  if (worker.getState() !== 'RUNNING') return;
  log.info('Worker stopping');
  reconciler.stop();
  stopDeleting();
  worker.shutdown();
  await runners.windDown(STEP_GRACE_MS);
  // The SDK would wait for a server that may be gone, and the journals already hold all that matters.
  setTimeout(() => process.exit(), SHUTDOWN_MS);
}
