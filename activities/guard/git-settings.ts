import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../util/files.js';
import { inspect, pathsIn, realPath } from '../util/inspect.js';
import { askGit } from './effects/git.js';
import { pushUrl } from './effects/push.js';
import type { Call } from './reading/call.js';
import type { GuardContext } from './types.js';

const SUBMODULE_MODE = '160000';

/**
 * Finds git config or hooks that these calls would obey and that the goal has written, since git would run what they
 * name. The sandbox protects only those in the git directory that the workspace began with.
 */
export async function goalWrittenSettings(calls: Call[], inside: GuardContext): Promise<string | undefined> {
  // The calls run outside the sandbox, where the private /tmp has another path.
  const context = { ...inside, hostPath: (path: string) => path };
  const gitCalls = calls
    .filter(({ program }) => /^(git|gh|glab)$/.test(program))
    .map((call) => ({ ...call, cwd: inside.hostPath(call.cwd ?? inside.cwd) }));
  if (gitCalls.length === 0) return undefined;

  const { workspace, startedAt } = context;
  const isNew = (path: string): boolean =>
    [path, realPath(path)].some((each) => (inspect(each)?.ctimeMs ?? 0) >= startedAt);
  const holdsNew = (folder: string): boolean => [folder, ...pathsIn(folder)].some(isNew);
  const isChanged = (repository: string): boolean =>
    holdsNew(join(repository, 'hooks')) ||
    ['config', 'config.worktree', 'commondir'].some((file) => isNew(join(repository, file)));

  const isUsers = await context.existedAtStart(join(workspace, '.git'));
  const own = isUsers ? await repositoryAt(workspace, context) : undefined;
  for (const place of await placesReached(gitCalls, context)) {
    const repository = await repositoryAt(place, context);
    if (repository && repository !== own && isChanged(repository)) return repository;
  }
  const unlocked = own ? unlockedSettings(own) : [];
  const others = [...unlocked, ...(await hooksInWorkspace(context)), ...(await includedConfig(context))];
  return others.find(holdsNew);
}

async function repositoryAt(cwd: string, context: GuardContext): Promise<string | undefined> {
  const path = await askGit(cwd, ['rev-parse', '--git-common-dir'], context);
  return path && resolve(cwd, path);
}

/** Where the calls run or push to, and the submodules there, which a fetch or push may enter. */
async function placesReached(calls: (Call & { cwd: string })[], context: GuardContext): Promise<Set<string>> {
  const places = new Set<string>();
  for (const call of calls) {
    for (const place of [call.cwd, ...(await localDestinations(call, call.cwd, context))]) places.add(place);
  }
  for (const place of places) {
    const index = await askGit(place, ['ls-files', '-z', '--stage', '--', ':/'], context);
    for (const entry of index?.split('\0') ?? []) {
      if (entry.startsWith(SUBMODULE_MODE)) places.add(realPath(resolve(place, entry.slice(entry.indexOf('\t') + 1))));
    }
  }
  return places;
}

async function localDestinations(call: Call, cwd: string, context: GuardContext): Promise<string[]> {
  const url = call.program === 'git' && call.args[0] === 'push' ? await pushUrl(call, context) : undefined;
  const destination = url && resolve(cwd, url.replace(/^file:\/\//, ''));
  return destination ? [destination, `${destination}.git`].filter(inspect) : [];
}

/** What the sandbox does not lock: the targets of symlinks, as hooks often are, and git's older ways to name a remote. */
function unlockedSettings(repository: string): string[] {
  const hooks = join(repository, 'hooks');
  const isLink = (path: string): boolean => inspect(path)?.isSymbolicLink() ?? false;
  const remotes = ['remotes', 'branches'].flatMap((folder) => pathsIn(join(repository, folder)));
  return [...[join(repository, 'config'), hooks, ...pathsIn(hooks)].filter(isLink), ...remotes];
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

/** The project's files that git reads as config, through `include.path`. */
async function includedConfig(context: GuardContext): Promise<string[]> {
  const { workspace } = context;
  const listing = await askGit(workspace, ['config', '--null', '--list', '--show-origin', '--name-only'], context);
  const origins = new Set(listing?.split('\0').filter((field) => field.startsWith('file:')));
  return Array.from(origins, (origin) => resolve(workspace, origin.slice('file:'.length))).filter(
    (path) => isWithin(workspace, path) && !/\/\.git\/(.+\/)?config(\.worktree)?$/.test(path),
  );
}
