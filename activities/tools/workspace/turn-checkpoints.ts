import type { Checkpoint, Checkpoints } from '../../checkpoint/types.js';
import type { Journal } from '../../journal/journal.js';
import { checkpointName } from '../../store/checkpoints.js';
import type { SharedWorkspace } from './shared-workspace.js';

/** How the workspace began, and how it stands after each turn. */
export class TurnCheckpoints {
  private first: Promise<Checkpoint> | undefined;
  private early: Promise<unknown> | undefined;

  constructor(
    private readonly store: Checkpoints,
    private readonly journal: Journal,
    private readonly shared: SharedWorkspace,
    /** Records whatever else must be known of the workspace before anything changes it. */
    private readonly alsoAtStart: () => Promise<unknown>,
  ) {}

  /** Await it before anything may change a file. It can be begun earlier, to overlap the first requests. */
  start(): Promise<Checkpoint> {
    this.first ??= this.takeFirst().catch((error: unknown) => {
      this.first = undefined;
      throw error;
    });
    return this.first;
  }

  /** Begins a turn's checkpoint while the workflow is still hearing that the turn has ended. */
  takeEarly(turn: number): void {
    // If it fails, `toJudge` tries again and throws the error.
    this.early = this.toJudge(turn).catch(() => undefined);
  }

  /** The checkpoint that a turn is judged on. It is taken once, unless the user may have touched the files since. */
  async toJudge(turn: number, name?: string): Promise<Checkpoint> {
    await this.early;
    const { checkpoint, inDoubt } = this.journal.state.evaluation;
    return checkpoint && !inDoubt ? checkpoint : this.take(turn, name);
  }

  async take(turn: number, name = checkpointName(turn)): Promise<Checkpoint> {
    await this.start();
    const taken = await this.store.take(name);
    await this.shared.recordUsersChanges();
    // A crash may have lost the entry of the checkpoint that saw the change.
    const missedChange = taken.changedAt === null && taken.tree !== this.journal.state.evaluation.lastTree;
    const checkpoint = missedChange ? { ...taken, changedAt: Date.now() } : taken;
    this.journal.append({ type: 'checkpoint', turn, checkpoint });
    return checkpoint;
  }

  private async takeFirst(): Promise<Checkpoint> {
    const [checkpoint] = await Promise.all([this.store.take('start'), this.alsoAtStart()]);
    if (this.journal.state.evaluation.lastTree === undefined) {
      this.shared.noteFirstScan();
      this.journal.append({ type: 'checkpoint', turn: 0, checkpoint: { ...checkpoint, changedAt: null } });
    }
    return checkpoint;
  }
}
