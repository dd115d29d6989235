import { DefaultLogger, makeTelemetryFilterString, Runtime, type WorkerOptions } from '@temporalio/worker';
import type { Logger } from 'pino';
import { builtPath } from '../activities/util/install.js';

export function installRuntime(log: Logger): void {
  Runtime.install({
    // The worker has its own way to stop, which lets a running command finish.
    shutdownSignals: [],
    logger: new DefaultLogger('WARN', ({ level, message, meta }) => {
      const { taskToken: _, ...details } = meta ?? {};
      log[level === 'ERROR' ? 'error' : 'warn'](
        { ...details, error: details.error?.message ?? details.error },
        message,
      );
    }),
    telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'WARN' }), forward: {} } },
  });
}

export function workerOptions(): Partial<WorkerOptions> {
  return {
    workflowBundle: { codePath: builtPath('worker/workflow-bundle.js') },
    // A workflow whose history cannot be replayed after an upgrade would be stuck. Failing it lets the reconciler start
    // a new run.
    workflowFailureErrorTypes: { '*': ['NondeterminismError'] },
    // A turn holds its slot for hours. With too few slots, long turns would starve the evaluations.
    maxConcurrentActivityTaskExecutions: 10_000,
    maxConcurrentLocalActivityExecutions: 1000,
    // Few at a time, so that each is done well within its short timeout even under load.
    maxConcurrentWorkflowTaskExecutions: 16,
    maxCachedWorkflows: 1000,
    // How long a task that was meant for a dead worker waits before the new one can have it.
    stickyQueueScheduleToStartTimeout: '1500 ms',
    // Well inside the heartbeat timeout.
    maxHeartbeatThrottleInterval: '4 seconds',
  };
}
