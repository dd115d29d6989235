import { join } from 'node:path';
import type { Checkpoints, FileChange } from '../../checkpoint/types.js';
import type { GoalFolder } from '../../store/goal-folder.js';
import type { Settings } from '../../store/settings.js';
import { readJson, writeJson } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { changedProtected, type ProtectedChange, snapshotProtected } from './digests.js';
import { parseGlob } from './globs.js';

/** Patterns that the user added after the start, and their files as they were at that time. */
interface Addition {
  patterns: string[];
  digests: Record<string, string>;
  /** The goal had already changed these, so only the first checkpoint knows how it found them. */
  changedBefore: string[];
}

const AT_START = 'protected.json';
const ADDED = 'protected-later.json';

/** The files that `--protect` names, which must end as the goal found them. */
export class ProtectedFiles {
  private digests: Record<string, string> | undefined;

  constructor(
    private readonly folder: Pick<GoalFolder, 'file'>,
    /** As the goal was started. */
    private readonly settings: Pick<Settings, 'workspace' | 'protect'>,
    private readonly store: Checkpoints,
  ) {}

  /** The digests from the start of the goal. They are taken on the first call. */
  async atStart(): Promise<Record<string, string>> {
    const { workspace, protect } = this.settings;
    this.digests ??= protect.length === 0 ? {} : readJson(this.folder.file(AT_START));
    if (this.digests) return this.digests;
    const digests = await snapshotProtected(workspace, protect);
    writeJson(this.folder.file(AT_START), digests, { flush: true });
    return (this.digests = digests);
  }

  /** Begins to protect those of the patterns that are new. */
  async add(all: readonly string[]): Promise<void> {
    const { workspace, protect } = this.settings;
    const additions = this.additions();
    const known = new Set([...protect, ...additions.flatMap(({ patterns }) => patterns)]);
    const patterns = all.filter((pattern) => !known.has(pattern));
    if (patterns.length === 0) return;
    const digests = await snapshotProtected(workspace, patterns);
    const isNamed = pathMatcher(workspace, patterns);
    const changedBefore = (await this.goalsChanges())
      .filter(({ path, kind }) => (kind === 'deleted' ? isNamed(path) : Object.hasOwn(digests, path)))
      .map(({ path }) => path);
    writeJson(this.folder.file(ADDED), [...additions, { patterns, digests, changedBefore }], { flush: true });
  }

  /** `own` are the goal's changes. What the user alone did to a protected file is not held against the goal. */
  async changed(own: readonly FileChange[]): Promise<string[]> {
    const { workspace, protect } = this.settings;
    const additions = this.additions();
    if (protect.length + additions.length === 0) return [];
    const changes: ProtectedChange[] = [];
    const first = { patterns: protect, digests: await this.atStart(), changedBefore: [] };
    for (const { patterns, digests, changedBefore } of [first, ...additions]) {
      const skipped = new Set(changedBefore);
      for (const change of await changedProtected(workspace, patterns, digests))
        if (!skipped.has(change.path)) changes.push(change);
    }
    const [{ files }, goals] = [await this.store.changesByOthers(), new Set(own.map(({ path }) => path))];
    const isUsers = (path: string): boolean => {
      const stats = inspect(join(workspace, path));
      return !goals.has(path) && (stats ? this.store.timeline.authorAt(stats.ctimeMs) : files.get(path)) === 'user';
    };
    const all = [...changes.filter(({ path }) => !isUsers(path)), ...(await this.notPutBack(additions))];
    return [...new Set(all.map(({ path, kind }) => `${path} (${kind})`))];
  }

  private additions(): Addition[] {
    return readJson<Addition[]>(this.folder.file(ADDED)) ?? [];
  }

  private async notPutBack(additions: readonly Addition[]): Promise<FileChange[]> {
    const paths = new Set(additions.flatMap(({ changedBefore }) => changedBefore));
    return paths.size === 0 ? [] : (await this.goalsChanges()).filter(({ path }) => paths.has(path));
  }

  private async goalsChanges(): Promise<FileChange[]> {
    const { store } = this;
    const start = await store.find('start');
    // No command runs before the first checkpoint is in.
    if (!start) return [];
    const now = (await store.peek()).commit;
    const files = await store.changes(await store.withoutGoal(start.commit, now), now);
    return [...files, ...(await store.ignoredChanges(start.commit, now))];
  }
}

/** For a file that is gone, which no walk of the workspace finds. */
function pathMatcher(workspace: string, patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.map((pattern) => parseGlob(pattern, [workspace]));
  return (path) =>
    path.split('/').some((_, at, names) => globs.some((glob) => glob.matches(names.slice(0, at + 1).join('/'))));
}
