import { join, relative } from 'node:path';
import { count } from '../../../workflows/words.js';
import { inspect } from '../../util/inspect.js';
import type { Call, Word } from '../reading/call.js';
import { BuildOutput } from './build-output.js';
import { gitOptions, otherGitCalls, type Repository } from './git-repository.js';
import { holdsUsersWork, isUsers } from './ownership.js';
import { list } from './wording.js';

/** Which of the files that `git status` lists. Each of the last three kinds includes those before it. */
export type Kind = 'staged' | 'unstaged' | 'tracked' | 'untracked' | 'ignored';

export interface Difference {
  path: string;
  isAdded: boolean;
}

/** A word that cannot be foreseen may name anything. */
export function pathspecs(words: Word[]): string[] {
  return words.map(({ text, known }) => (known ? text : ':/'));
}

/** The files with uncommitted changes. Undefined if git cannot list them. */
export async function changedFiles(
  { git, top }: Repository,
  paths: string[],
  kind: Kind,
): Promise<string[] | undefined> {
  const untracked = `--untracked-files=${kind === 'untracked' || kind === 'ignored' ? 'all' : 'no'}`;
  const options = [
    '--porcelain',
    '-z',
    '--branch',
    '--no-renames',
    untracked,
    ...(kind === 'ignored' ? ['--ignored'] : []),
  ];
  // The branch line comes first, which tells a clean tree from a failure.
  const [branch, ...entries] = await git('status', ...options, '--', ...paths);
  const isWanted = (entry: string): boolean =>
    kind === 'staged' ? entry[0] !== ' ' : kind !== 'unstaged' || entry[1] !== ' ';
  return branch ? entries.filter(isWanted).map((entry) => join(top, entry.slice(3))) : undefined;
}

/** Notes the changed files as hits, and says which of them hold the user's work. */
export async function discardChanges(repository: Repository, paths: string[], kind: Kind): Promise<string | undefined> {
  const { context, hits } = repository.line;
  const files = await changedFiles(repository, paths, kind);
  if (!files) {
    hits.add(repository.top);
    return 'changes that git could not list';
  }
  const output = new BuildOutput(context);
  const lost: string[] = [];
  for (const path of files) {
    if (!hits.add(path) || !(await holdsUsersWork(path, context))) continue;
    if (kind !== 'ignored' || !(await output.contains(path))) lost.push(path);
  }
  return describeFiles('your uncommitted changes to', lost, repository);
}

/** Like `discardChanges` for all tracked files, with those that an earlier `git add` of the line will have tracked. */
export async function discardTracked(repository: Repository, call: Call): Promise<(string | undefined)[]> {
  const losses = [await discardChanges(repository, [], 'tracked')];
  for (const add of otherGitCalls(call, repository.line).earlier.filter(({ args }) => args[0] === 'add')) {
    const options = gitOptions(add);
    if (options.has('u update')) continue;
    const paths = add.cwd === call.cwd ? pathspecs(options.operands) : [];
    losses.push(await discardChanges(repository, paths, options.has('f force') ? 'ignored' : 'untracked'));
  }
  return losses;
}

/** The files that differ between two commits, given by id. Without a first, all files of the second. */
export async function differences(
  { git, top }: Repository,
  from: string | undefined,
  to: string,
  paths: string[] = [],
): Promise<Difference[]> {
  if (!from) {
    const names = await git('ls-tree', '-z', '-r', '--name-only', '--full-tree', to);
    return names.map((name) => ({ path: join(top, name), isAdded: true }));
  }
  const fields = await git('diff', '-z', '--name-status', '--no-renames', from, to, '--', ...paths);
  return fields.flatMap((name, at) => (at % 2 === 1 ? { path: join(top, name), isAdded: fields[at - 1] === 'A' } : []));
}

/**
 * Notes as hits the files that checking out a commit would change. Those that it adds replace untracked files of the
 * same name. Without force, git does that only to ignored files, and a checkpoint may hold those.
 */
export async function checkOut(
  repository: Repository,
  commit: string,
  paths: string[],
  { forced }: { forced: boolean },
): Promise<string | undefined> {
  const { context, hits } = repository.line;
  const lost: string[] = [];
  for (const { path, isAdded } of await differences(repository, 'HEAD', commit, paths)) {
    const stats = hits.add(path) && isAdded ? inspect(path) : undefined;
    if (stats && (forced || !(await context.isSaved(path))) && (await isUsers(path, stats, context))) lost.push(path);
  }
  return describeFiles('your untracked version of', lost, repository);
}

export function describeFiles(what: string, paths: string[], { top }: Repository): string | undefined {
  const names = [...new Set(paths)].map((path) => relative(top, path));
  return names.length > 0 ? `${what} ${count(names.length, 'file')}: ${list(names)}` : undefined;
}
