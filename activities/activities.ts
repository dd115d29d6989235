import { activityInfo, heartbeat } from '@temporalio/activity';
import type { Activities, Answer, Closing, LocalActivities, Report, Task } from '../workflows/contract.js';
import { evaluate } from './evaluate/evaluate.js';
import { prepare } from './evaluate/prepare.js';
import { GoalFolder, isGoalId } from './home/goal-folder.js';
import { Mandate } from './home/mandate.js';
import { redactFields } from './secrets/redact.js';
import { redactTyped } from './secrets/typed.js';
import type { Activity } from './session/runner.js';
import type { Runners } from './session/runners.js';
import { errorMessage } from './system/files.js';
import { attempt } from './system/inspect.js';
import { pollWait, workTurn } from './work-turn/work-turn.js';

const HEARTBEAT_MS = 2000;

export interface Dependencies {
  home: string;
  runners: Runners;
  /** Resolves once a workflow that this worker is starting for the goal has been named in its folder. */
  launched: (id: string) => Promise<void>;
}

/** Each activity acts only for the workflow run that the goal's folder names, and only on that folder's terms. */
export function createActivities({ home, runners, launched }: Dependencies): Activities & LocalActivities {
  const grantedFolder = (run: string): GoalFolder | undefined => {
    const folder = calledFolder(home);
    return folder && run && folder.readRun() === run ? folder : undefined;
  };

  const reportOn = async (name: keyof Activities, activity: Activity, task: Task): Promise<Report> => {
    const folder = grantedFolder(task.run);
    // Grants that it has not read send the workflow to the folder, where it learns that it has none.
    if (!folder) return { outcome: { kind: 'interrupted' }, grantsRead: Number.MAX_SAFE_INTEGER };
    // An attempt that was held up on its way must not take the goal back to a move that has been made.
    if (task.move < (folder.readGoal()?.moves ?? 0)) return { outcome: { kind: 'interrupted' }, grantsRead: 0 };
    return runners.perform(folder, name, activity, task);
  };

  const heartbeating =
    (name: keyof Activities, activity: Activity) =>
    async (task: Task): Promise<Answer> => {
      const pulse = setInterval(() => heartbeat(), HEARTBEAT_MS);
      return { task, report: await reportOn(name, activity, task).finally(() => clearInterval(pulse)) };
    };

  /** All that a workflow knows, and so all that Temporal stores, comes from its input and from these results. */
  const withoutSecrets =
    <Input extends unknown[], Result>(activity: (...input: Input) => Promise<Result>) =>
    async (...input: Input): Promise<Result> => {
      // Made first, since `close` deletes the caller's variables.
      const redact = attempt(() => calledFolder(home)?.strictRedactor()) ?? redactTyped;
      try {
        return redactFields(await activity(...input), redact);
      } catch (error) {
        throw new Error(redact(errorMessage(error)));
      }
    };

  return {
    prepare: withoutSecrets(heartbeating('prepare', prepare)),
    work: withoutSecrets(heartbeating('work', workTurn)),
    poll: withoutSecrets(heartbeating('poll', pollWait)),
    evaluate: withoutSecrets(heartbeating('evaluate', evaluate)),
    open: withoutSecrets(async ({ run }) => {
      await launched(calledId());
      return grantedFolder(run)?.readGoal() ?? null;
    }),
    readGrants: withoutSecrets(async ({ run }, after) => {
      const folder = grantedFolder(run);
      return folder ? new Mandate(folder).newsAfter(after) : null;
    }),
    close: withoutSecrets(async ({ run }, goal): Promise<Closing> => {
      const final = calledFolder(home)?.readGoal();
      if (final?.endedAt && final.grantsRead >= goal.grantsRead) return { kind: 'closed', goal: final };
      const folder = grantedFolder(run);
      return folder ? runners.close(folder, goal) : { kind: 'revoked' };
    }),
  };
}

function calledId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

function calledFolder(home: string): GoalFolder | undefined {
  const id = calledId();
  return isGoalId(id) ? new GoalFolder(home, id) : undefined;
}
