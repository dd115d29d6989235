import { join } from 'node:path';
import type { Checkpoints, FileChange } from '../../checkpoint/types.js';
import type { Settings } from '../../store/settings.js';
import { readJson, writeJson } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { changedProtected, snapshotProtected } from './digests.js';

/** The files that `--protect` names, which must end as they began. */
export class ProtectedFiles {
  private digests: Record<string, string> | undefined;

  constructor(
    /** Where their digests are kept. */
    private readonly path: string,
    private readonly settings: Pick<Settings, 'workspace' | 'protect'>,
    private readonly store: Checkpoints,
  ) {}

  /** The digests from the start of the goal. They are taken on the first call. */
  async atStart(): Promise<Record<string, string>> {
    const { workspace, protect } = this.settings;
    this.digests ??= protect.length === 0 ? {} : readJson(this.path);
    if (this.digests) return this.digests;
    const digests = await snapshotProtected(workspace, protect);
    writeJson(this.path, digests, { flush: true });
    return (this.digests = digests);
  }

  /** `own` are the goal's changes. What the user alone did to a protected file is not held against the goal. */
  async changed(own: readonly FileChange[]): Promise<string[]> {
    const { workspace, protect } = this.settings;
    if (protect.length === 0) return [];
    const changes = await changedProtected(workspace, protect, await this.atStart());
    const [{ files }, goals] = [await this.store.changesByOthers(), new Set(own.map(({ path }) => path))];
    const isUsers = (path: string): boolean => {
      const stats = inspect(join(workspace, path));
      return !goals.has(path) && (stats ? this.store.timeline.authorAt(stats.ctimeMs) : files.get(path)) === 'user';
    };
    return changes.filter(({ path }) => !isUsers(path)).map(({ path, kind }) => `${path} (${kind})`);
  }
}
