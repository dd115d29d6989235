import type { Environment } from '../../activities/util/environment.js';
import { LOOPBACK } from './ports.js';

export const RETENTION = '8760h';

const DYNAMIC_CONFIG = {
  // At the default of 20, each activity waits a tenth of a second to be handed out.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.visibilityProcessorMaxPollRPS': 100,
  'frontend.namespaceRPS.visibility': 1000,
  'system.enableActivityEagerExecution': true,
  // The defaults suit a cluster. With one worker and one SQLite file, they only cost memory.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'history.transferProcessorSchedulerWorkerCount': 32,
  'history.timerProcessorSchedulerWorkerCount': 32,
  'history.visibilityProcessorSchedulerWorkerCount': 16,
  'history.memoryTimerProcessorSchedulerWorkerCount': 4,
  'history.archivalProcessorSchedulerWorkerCount': 1,
  // The server's own workers, for schedules, batches, child workflows and other features that goals do not use.
  'worker.perNamespaceWorkerCount': 0,
  'worker.enableScheduler': false,
  'worker.enableNamespaceBatcher': false,
  'worker.taskQueueScannerEnabled': false,
  'worker.historyScannerEnabled': false,
  'system.enableParentClosePolicyWorker': false,
  'system.enableDeploymentVersions': false,
  // Otherwise the history of a goal that has just ended outlives `prune` by up to a minute.
  'history.transferProcessorEnsureCloseBeforeDelete': false,
  // The HTTP API cannot be turned off, and any web page could start workflows through it.
  'frontend.httpAllowedHosts': ['none.invalid'],
  'frontend.enableServerVersionCheck': false,
};

export function serverArguments(database: string, port: number): string[] {
  return [
    ['server', 'start-dev', '--db-filename', database],
    ['--ip', LOOPBACK, '--port', `${port}`, '--ui-port', `${port + 1}`],
    ['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    // Otherwise a deleted history stays readable in the file's free pages.
    ['--sqlite-pragma', 'secure_delete=ON'],
    ['--search-attribute', 'GoalState=Keyword', '--search-attribute', 'GoalWorkspace=Keyword'],
    ...Object.entries(DYNAMIC_CONFIG).map(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ].flat();
}

export function serverEnvironment({ PATH, HOME, TMPDIR }: Environment): Environment {
  return {
    PATH,
    HOME,
    TMPDIR,
    // The user's own Temporal profile, with its key and its TLS, is not meant for this server.
    TEMPORAL_CONFIG_FILE: '/dev/null',
  };
}
