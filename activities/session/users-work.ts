import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Checkpoints, FileChange } from '../checkpoint/types.js';
import type { GuardContext } from '../guard/types.js';
import type { GoalFolder } from '../home/goal-folder.js';
import { isWithin, readJson, writeJson } from '../system/files.js';
import { inspect } from '../system/inspect.js';
import { readGit } from '../system/workspace-git.js';

const FILE = 'uncommitted.json';

/** Notes, before anything runs, which tracked files hold changes of the user's. The goal may discard only its own. */
export async function noteUncommitted(folder: GoalFolder, workspace: string): Promise<void> {
  if (existsSync(folder.file(FILE))) return;
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no'];
  const entries = (await readGit(workspace, args, { workspace }))?.toString().split('\0').filter(Boolean);
  writeJson(folder.file(FILE), entries?.map((entry) => join(workspace, entry.slice(3))) ?? null, { flush: true });
}

/** The guard's questions about what is the user's. The answers hold for one command. */
export function usersWork(
  folder: GoalFolder,
  workspace: string,
  startedAt: number,
  store: Checkpoints,
): Pick<GuardContext, 'existedAtStart' | 'hasUsersChanges' | 'isUsersTime' | 'isSaved'> {
  const wasUncommitted = uncommittedAtStart(folder, workspace);
  const isChanged = changedByOthers(store, workspace, startedAt);
  return {
    existedAtStart: (path) => store.existedAtStart(path),
    hasUsersChanges: async (path) =>
      (await isChanged(path)) || ((await wasUncommitted(path)) && store.existedAtStart(path)),
    isUsersTime: (time) => time < startedAt || store.timeline.authorAt(time) !== 'goal',
    isSaved: (path) => store.isSaved(path),
  };
}

/** Tells whether the user has, or may have, changed the file at an absolute path since the goal began. */
export function changedByOthers(
  store: Checkpoints,
  workspace: string,
  startedAt: number,
): (path: string) => Promise<boolean> {
  let recorded: ReturnType<Checkpoints['changesByOthers']> | undefined;
  return async (path) => {
    const time = inspect(path)?.ctimeMs ?? 0;
    if (time > startedAt && store.timeline.authorAt(time) !== 'goal') return true;
    return (await (recorded ??= store.changesByOthers())).files.has(relative(workspace, path));
  };
}

/** Tells whether the last change to a path in the workspace was the user's, and none of the goal's `own` is left in it. */
export async function changedByUserAlone(
  store: Checkpoints,
  workspace: string,
  own: readonly FileChange[],
): Promise<(path: string) => boolean> {
  const [{ files }, goals] = [await store.changesByOthers(), new Set(own.map(({ path }) => path))];
  return (path) => {
    const stats = inspect(join(workspace, path));
    return !goals.has(path) && (stats ? store.timeline.authorAt(stats.ctimeMs) : files.get(path)) === 'user';
  };
}

/** Where the note is silent, as it is on other repositories, the answer is yes. */
function uncommittedAtStart(folder: GoalFolder, workspace: string): (path: string) => Promise<boolean> {
  let noted: Set<string> | null | undefined;
  const read = (): Set<string> | null => {
    const paths = readJson<string[] | null>(folder.file(FILE));
    return paths ? new Set(paths) : null;
  };
  const isNested = (path: string): boolean =>
    path !== workspace && (existsSync(join(path, '.git')) || isNested(join(path, '..')));
  return async (path) => {
    noted ??= read();
    return !noted || noted.has(path) || !isWithin(workspace, path) || isNested(path);
  };
}
