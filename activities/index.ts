import { activityInfo, heartbeat } from '@temporalio/activity';
import type { Activities, LocalActivities, RunId } from '../workflows/contract.js';
import { CLEARED } from '../workflows/state/ending.js';
import type { ActivityName } from '../workflows/state/next-move.js';
import type { Runners } from './runtime/runners.js';
import { redactFields } from './sandbox/secrets/redact.js';
import { downtimeOf } from './store/downtime.js';
import { GoalFolder, isGoalId } from './store/goal-folder.js';
import { publicActionsAfter } from './store/local-status.js';
import { strictly } from './store/redactors.js';
import { errorMessage } from './util/files.js';

const HEARTBEAT_MS = 2000;

interface Dependencies {
  home: string;
  runners: Runners;
  /** Resolves once a workflow that this worker is starting for the goal has been named in its folder. */
  launched: (id: string) => Promise<void>;
}

export function createActivities({ home, runners, launched }: Dependencies): Activities & LocalActivities {
  const folderOf = (id: string): GoalFolder | undefined => (isGoalId(id) ? new GoalFolder(home, id) : undefined);

  /** Acts only for the run that the goal's folder names. Temporal stores whatever comes of it, so that is redacted. */
  async function forRun<Result>(
    run: RunId,
    act: (folder: GoalFolder) => Promise<Result | undefined>,
  ): Promise<Result | null> {
    const folder = folderOf(goalId());
    if (!folder?.isNamedRun(run)) return null;
    const redact = strictly(runners.of(folder).redact);
    try {
      return redactFields((await act(folder)) ?? null, redact);
    } catch (error) {
      throw new Error(redact(errorMessage(error)));
    }
  }

  const perform = (activity: ActivityName) => async (run: RunId, move: number) => {
    const pulse = setInterval(() => heartbeat(), HEARTBEAT_MS);
    await forRun(run, (folder) => runners.of(folder).perform(activity, move)).finally(() => clearInterval(pulse));
  };

  return {
    admit: perform('admit'),
    prepare: perform('prepare'),
    work: perform('work'),
    poll: perform('poll'),
    evaluate: perform('evaluate'),
    async open(run) {
      await launched(goalId());
      return forRun(run, (folder) => runners.goalOf(folder));
    },
    read: (run, actionsRead, move) =>
      forRun(run, async (folder) => ({
        report: move === null ? undefined : await runners.of(folder).reportOn(move),
        actions: publicActionsAfter(folder, actionsRead),
        downtimeMs: downtimeOf(home),
      })),
    async end(run, goal, isCleared) {
      const ended = await forRun(run, (folder) => runners.end(folder, isCleared ? CLEARED : null, goal));
      // If the goal was ended without its workflow, the workflow closes with that ending.
      const published = ended ? undefined : folderOf(goalId())?.readPublished();
      return published?.endedAt ? published : ended;
    },
  };
}

function goalId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}
