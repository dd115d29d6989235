import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../system/files.js';
import { askGit } from './effects/git.js';
import { pushUrl } from './effects/push.js';
import { entries, linkStats } from './effects/stat.js';
import type { Call } from './reading/call.js';
import type { GuardContext } from './types.js';

/**
 * A folder of git config or hooks that these calls would obey, and that the goal has written. The sandbox protects only
 * those inside the workspace's own git directory, and git would run what they name.
 */
export async function goalWrittenSettings(calls: Call[], context: GuardContext): Promise<string | undefined> {
  const gitPath = async (cwd: string, ...question: string[]): Promise<string | undefined> => {
    const path = await askGit(cwd, question, context);
    return path && resolve(cwd, path);
  };
  const isNew = (path: string): boolean => (linkStats(path)?.ctimeMs ?? 0) >= context.startedAt;
  const holdsNew = (folder: string): boolean =>
    [folder, ...entries(folder).map(({ name }) => join(folder, name))].some(isNew);
  const isChanged = (repository: string): boolean =>
    holdsNew(join(repository, 'hooks')) ||
    ['config', 'config.worktree', 'commondir'].some((file) => isNew(join(repository, file)));

  const gitCalls = calls.filter(({ program }) => /^(git|gh|glab)$/.test(program));
  if (gitCalls.length === 0) return undefined;
  const own = await gitPath(context.workspace, 'rev-parse', '--git-common-dir');
  for (const call of gitCalls) {
    const cwd = call.cwd ?? context.cwd;
    for (const place of [cwd, ...(await destinationsInWorkspace(call, cwd, context))]) {
      const repository = await gitPath(place, 'rev-parse', '--git-common-dir');
      if (repository && repository !== own && isChanged(repository)) return repository;
    }
  }
  return (await hooksInWorkspace(context)).find(holdsNew);
}

async function destinationsInWorkspace(call: Call, cwd: string, context: GuardContext): Promise<string[]> {
  const url = call.program === 'git' && call.args[0] === 'push' ? await pushUrl(call, context) : undefined;
  const destination = url && resolve(cwd, url.replace(/^file:\/\//, ''));
  return destination && isWithin(context.workspace, destination) ? [destination, `${destination}.git`] : [];
}

/** Where `core.hooksPath` points, if among the project's files. Husky's `_` folder runs the hooks beside it. */
async function hooksInWorkspace(context: GuardContext): Promise<string[]> {
  // The last value is the one that our own call to git sets.
  const values = await askGit(context.workspace, ['config', '--path', '--get-all', 'core.hooksPath'], context);
  const configured = values?.split('\n').at(-2);
  const folder = configured && resolve(context.workspace, configured);
  if (!folder || !isWithin(context.workspace, folder)) return [];
  return basename(folder) === '_' ? [folder, dirname(folder)] : [folder];
}
