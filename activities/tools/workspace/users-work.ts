import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Checkpoints } from '../../checkpoint/types.js';
import type { GuardContext } from '../../guard/types.js';
import type { GoalFolder } from '../../store/goal-folder.js';
import { isWithin, readJson, writeJson } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { readGit } from '../../util/workspace-git.js';

const UNCOMMITTED = 'uncommitted.json';

/** Notes, before anything runs, which tracked files hold changes of the user's. The goal may discard only its own. */
export async function noteUncommitted(folder: GoalFolder, workspace: string): Promise<void> {
  if (existsSync(folder.file(UNCOMMITTED))) return;
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no'];
  const entries = (await readGit(workspace, args, { workspace }))?.toString().split('\0').filter(Boolean);
  writeJson(folder.file(UNCOMMITTED), entries?.map((entry) => join(workspace, entry.slice(3))) ?? null, {
    flush: true,
  });
}

/** Answers the guard's questions about what is the user's. The answers hold for one command. */
export function usersWork(
  folder: GoalFolder,
  { workspace, startedAt }: Pick<GuardContext, 'workspace' | 'startedAt'>,
  store: Checkpoints,
): Pick<GuardContext, 'existedAtStart' | 'hasUsersChanges' | 'isUsersTime' | 'isSaved'> {
  const wasUncommitted = uncommittedAtStart(folder, workspace);
  const isChanged = changedByOthers(store, workspace);
  return {
    existedAtStart: (path) => store.existedAtStart(path),
    hasUsersChanges: async (path) =>
      (await isChanged(path)) || ((await wasUncommitted(path)) && store.existedAtStart(path)),
    isUsersTime: (time) => time < startedAt || store.timeline.authorAt(time) !== 'goal',
    isSaved: store.isSaved,
  };
}

/** Tells whether the user has, or may have, changed the file at an absolute path since the goal began. */
export function changedByOthers(store: Checkpoints, workspace: string): (path: string) => Promise<boolean> {
  const { timeline } = store;
  let recorded: ReturnType<Checkpoints['changesByOthers']> | undefined;
  return async (path) => {
    const time = inspect(path)?.ctimeMs ?? 0;
    if (time > timeline.beganAt && timeline.authorAt(time) !== 'goal') return true;
    return (await (recorded ??= store.changesByOthers())).files.has(relative(workspace, path));
  };
}

/** For a file that the note does not cover, such as one in another repository, the answer is yes. */
function uncommittedAtStart(folder: GoalFolder, workspace: string): (path: string) => Promise<boolean> {
  let noted: Set<string> | null | undefined;
  const read = (): Set<string> | null => {
    const paths = readJson<string[] | null>(folder.file(UNCOMMITTED));
    return paths ? new Set(paths) : null;
  };
  const isNested = (path: string): boolean =>
    path !== workspace && (existsSync(join(path, '.git')) || isNested(join(path, '..')));
  return async (path) => {
    noted ??= read();
    return !noted || noted.has(path) || !isWithin(workspace, path) || isNested(path);
  };
}
