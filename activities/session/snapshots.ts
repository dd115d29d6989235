import { openCheckpoints } from '../checkpoint/checkpoints.js';
import type { Checkpoint, Checkpoints, FileChange } from '../checkpoint/types.js';
import type { GoalFolder } from '../home/goal-folder.js';
import type { Terms } from '../home/terms.js';
import type { Journal } from '../journal/journal.js';
import { readJson, writeJson } from '../system/files.js';
import { changedProtected, snapshotProtected } from '../tampering/protect.js';
import type { SharedWorkspace } from './shared-workspace.js';
import { changedByUserAlone, noteUncommitted } from './users-work.js';

export function checkpointsOf(folder: GoalFolder, workspace: string): Checkpoints {
  return openCheckpoints({ folder: folder.file('checkpoints'), workspace, home: folder.home });
}

export const checkpointName = (turn: number): string => (turn === 0 ? 'start' : `turn-${turn}`);

interface Beginning {
  checkpoint: Checkpoint;
  protectedFiles: Record<string, string>;
}

/** How the workspace began, and how it stands after each turn. */
export class Snapshots {
  private beginning: Promise<Beginning> | undefined;
  private ahead: Promise<unknown> | undefined;

  constructor(
    private readonly folder: GoalFolder,
    private readonly terms: Pick<Terms, 'workspace' | 'protect'>,
    private readonly journal: Journal,
    readonly store: Checkpoints,
    private readonly shared: SharedWorkspace,
  ) {}

  /** Await it before anything may change a file. It can be begun earlier, to overlap the first requests. */
  async start(): Promise<Checkpoint> {
    return (await this.begin()).checkpoint;
  }

  /** Begins a turn's checkpoint while Temporal is still hearing that the turn has ended. */
  takeAhead(turn: number): void {
    // `ofRound` tries again, and meets the error then.
    this.ahead = this.ofRound(turn).catch(() => undefined);
  }

  /** The checkpoint that the round is judged on. It is taken once, unless a person may have touched the files since. */
  async ofRound(turn: number, name?: string): Promise<Checkpoint> {
    await this.ahead;
    const { checkpoint, inDoubt } = this.journal.memory.round;
    return checkpoint && !inDoubt ? checkpoint : this.take(turn, name);
  }

  async take(turn: number, name = checkpointName(turn)): Promise<Checkpoint> {
    await this.start();
    const taken = await this.store.take(name);
    await this.shared.recordUsersChanges();
    // A crash may have lost the record of the checkpoint that saw the change.
    const missedChange = taken.changedAt === null && taken.tree !== this.journal.memory.round.lastTree;
    const checkpoint = missedChange ? { ...taken, changedAt: Date.now() } : taken;
    this.journal.append({ type: 'checkpoint', turn, checkpoint });
    return checkpoint;
  }

  /** `own` are the goal's changes. What the user did to a protected file is not held against it. */
  async changedProtected(own: readonly FileChange[]): Promise<string[]> {
    const { workspace, protect } = this.terms;
    if (protect.length === 0) return [];
    const changes = await changedProtected(workspace, protect, (await this.begin()).protectedFiles);
    const isUsers = await changedByUserAlone(this.store, workspace, own);
    return changes.filter(({ path }) => !isUsers(path)).map(({ path, kind }) => `${path} (${kind})`);
  }

  private begin(): Promise<Beginning> {
    this.beginning ??= this.recordBeginning().catch((error: unknown) => {
      this.beginning = undefined;
      throw error;
    });
    return this.beginning;
  }

  private async recordBeginning(): Promise<Beginning> {
    const [checkpoint, protectedFiles] = await Promise.all([
      this.store.take('start'),
      this.protectedAtStart(),
      noteUncommitted(this.folder, this.terms.workspace),
    ]);
    if (this.journal.memory.round.lastTree === undefined) {
      this.journal.append({ type: 'checkpoint', turn: 0, checkpoint: { ...checkpoint, changedAt: null } });
    }
    return { checkpoint, protectedFiles };
  }

  private async protectedAtStart(): Promise<Record<string, string>> {
    const { workspace, protect } = this.terms;
    if (protect.length === 0) return {};
    const path = this.folder.file('protected.json');
    const saved = readJson<Record<string, string>>(path);
    if (saved) return saved;
    const digests = await snapshotProtected(workspace, protect);
    writeJson(path, digests, { flush: true });
    return digests;
  }
}
