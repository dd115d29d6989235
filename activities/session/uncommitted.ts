import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { GoalFolder } from '../home/goal-folder.js';
import { isWithin, readJson, writeJson } from '../system/files.js';
import { readGit } from '../system/workspace-git.js';

const FILE = 'uncommitted.json';

/** Notes, before anything runs, which tracked files hold changes of the user's. The goal may discard only its own. */
export async function noteUncommitted(folder: GoalFolder, workspace: string): Promise<void> {
  if (existsSync(folder.file(FILE))) return;
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no'];
  const entries = (await readGit(workspace, args, { workspace }))?.toString().split('\0').filter(Boolean);
  writeJson(folder.file(FILE), entries?.map((entry) => join(workspace, entry.slice(3))) ?? null, { flush: true });
}

/** Where the note is silent, as it is on other repositories, the answer is yes. */
export function uncommittedAtStart(folder: GoalFolder, workspace: string): (path: string) => Promise<boolean> {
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
