import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { remotesAddedSince } from '../util/added-remotes.js';
import { isWithin } from '../util/files.js';
import { attempt, inspect, pathsIn, realPath } from '../util/inspect.js';
import { askGit, SUBMODULE_MODE } from './effects/git.js';
import { readsGithub } from './effects/github.js';
import { pushUrl } from './effects/push.js';
import type { Call } from './reading/call.js';
import type { GuardContext } from './types.js';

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
  if (own && (await usesAddedRemote(calls, inside))) return own;
  // The config of a submodule that the goal initialised is new but harmless. Only its remote is the goal's choice.
  const gitFolder = own && (await askGit(workspace, ['rev-parse', '--absolute-git-dir'], context));
  const direct = await placesNamed(gitCalls, context);
  for (const place of await withSubmodules(direct, context)) {
    const repository = await repositoryAt(place, context);
    if (!repository || repository === own) continue;
    const isVetted = !direct.has(place) && !!gitFolder && isSubmoduleOf(gitFolder, repository);
    if (isVetted ? unlockedSettings(repository).some(holdsNew) : isChanged(repository)) return repository;
  }
  const unlocked = own ? unlockedSettings(own) : [];
  const others = [...unlocked, ...(await hooksInWorkspace(context)), ...(await includedConfig(context))];
  return others.find(holdsNew);
}

/** Whether a call could reach a remote that a goal has added. The user's patterns were not written with that one in mind. */
export async function usesAddedRemote(calls: Call[], context: GuardContext): Promise<boolean> {
  const repository = await repositoryAt(context.workspace, context);
  const config = repository && attempt(() => readFileSync(join(repository, 'config'), 'utf8'));
  const added = remotesAddedSince(config ?? '', context.startedAt);
  if (added.length === 0) return false;
  const listing = await askGit(
    context.workspace,
    ['config', '--get-regexp', '^(remote\\..*\\.url|branch\\..*\\.remote)$'],
    context,
  );
  const entries = (listing ?? '').split('\n').map((line) => line.split(' '));
  const isTracked = entries.some(([, value = '']) => added.includes(value));
  const isRemote = (word: string): boolean => entries.some(([key]) => key === `remote.${word}.url`);

  return calls.some((call) => {
    const { program, args } = call;
    // gh prefers a remote named `upstream`.
    if (program !== 'git') return /^(gh|glab)$/.test(program) && !readsGithub(call);
    if (args.some((arg) => arg === '--all' || added.includes(arg.replace(/^--repo=/, '')))) return true;
    const first = args.slice(1).find((arg) => !arg.startsWith('-'));
    // With no remote named, git takes the branch's, or `origin`, or the only one.
    return !(first && isRemote(first)) && (isTracked || added.includes('origin') || !isRemote('origin'));
  });
}

/** The sandbox lets nothing unchecked into a `modules` folder, but a command can write the rest of a submodule's. */
function isSubmoduleOf(gitFolder: string, repository: string): boolean {
  let parent = dirname(repository);
  while (isWithin(gitFolder, parent) && parent !== gitFolder && !inspect(join(parent, 'config'))?.isFile()) {
    parent = dirname(parent);
  }
  if (!isWithin(gitFolder, parent) || !isWithin(join(parent, 'modules'), repository)) return false;
  return parent === gitFolder || isSubmoduleOf(gitFolder, parent);
}

async function repositoryAt(cwd: string, context: GuardContext): Promise<string | undefined> {
  const path = await askGit(cwd, ['rev-parse', '--git-common-dir'], context);
  return path && resolve(cwd, path);
}

/** Where the calls run or push to. */
async function placesNamed(calls: (Call & { cwd: string })[], context: GuardContext): Promise<Set<string>> {
  const places = new Set<string>();
  for (const call of calls) {
    for (const place of [call.cwd, ...(await localDestinations(call, call.cwd, context))]) places.add(place);
  }
  return places;
}

/** A fetch or push may enter submodules. */
async function withSubmodules(named: Set<string>, context: GuardContext): Promise<Set<string>> {
  const places = new Set(named);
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
