import { isHeld } from '../../workflows/state/clock.js';
import type { Goal } from '../../workflows/state/goal.js';
import { type Admission, admission } from '../../workflows/state/queue.js';
import { GoalFolder } from '../store/goal-folder.js';
import { announce } from '../store/inbox.js';
import { upToDate } from '../store/local-status.js';
import { activeGoalsBeside, endingsIn } from '../store/repository-goals.js';
import type { Journal } from '../journal/journal.js';

/** What the queue needs of a goal's runner. */
interface Member {
  readonly folder: GoalFolder;
  /** A step of the goal's may be running. */
  readonly isWorking: boolean;
  journal(): Promise<Journal>;
  stopServers(): Promise<void>;
}

/** Answers the workflows that ask whether their goal may go, and tells them when to ask again. It stores nothing. */
export class Queue {
  /** Those that were last told to wait. Each queued goal asks a new worker once, so this need not outlive the process. */
  private readonly waiting = new Set<string>();

  constructor(private readonly memberOf: (folder: GoalFolder) => Member) {}

  /** Journal the answer before anything else is awaited, so that the next goal to ask sees it. */
  async admit(folder: GoalFolder): Promise<Admission> {
    this.waiting.add(folder.id);
    const look = await this.watch(folder);
    const standingAside = look().filter(({ id, queued, busy }) => id !== folder.id && queued && !busy);
    await Promise.all(standingAside.map(({ id }) => this.memberOf(new GoalFolder(folder.home, id)).stopServers()));
    const answer = answerTo(folder.id, look(), folder.home);
    if (answer.kind === 'admitted') this.waiting.delete(folder.id);
    return answer;
  }

  /** Call it when a goal has stopped running, or has begun again. */
  async wakeThoseBeside(folder: GoalFolder): Promise<void> {
    if (!folder.isActive) this.waiting.delete(folder.id);
    if (this.waiting.size === 0) return;
    const goals = (await this.watch(folder))();
    const asleep = goals.filter((goal) => goal.id !== folder.id && this.waiting.has(goal.id) && !isHeld(goal));
    for (const { id, stranded } of asleep) {
      const answer = answerTo(id, goals, folder.home);
      if (answer.kind === 'admitted' || (answer.stranded ?? null) !== stranded)
        announce(new GoalFolder(folder.home, id));
    }
  }

  /** Gives a function that tells, at one instant, how the active goals of this one's repository stand. */
  private async watch(folder: GoalFolder): Promise<() => Goal[]> {
    const members = activeGoalsBeside(folder).map(this.memberOf);
    const journals = await Promise.all(members.map((member) => member.journal().catch(() => undefined)));
    return () =>
      members.flatMap(({ folder: each, isWorking }, at) => {
        // A goal that has only just been started has nothing in its journal, and a damaged journal blocks its goal.
        const goal = each.isActive && (journals[at]?.state.goalLog.goal ?? each.readPublished());
        return goal ? [{ ...upToDate(each, goal), busy: isWorking }] : [];
      });
  }
}

function answerTo(id: string, goals: readonly Goal[], home: string): Admission {
  const [goal, others] = [goals.find((each) => each.id === id), goals.filter((each) => each.id !== id)];
  return goal ? admission(goal, others, endingsIn(home)) : { kind: 'queued' };
}
