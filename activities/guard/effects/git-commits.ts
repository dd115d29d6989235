import { join } from 'node:path';
import { count } from '../../../workflows/words.js';
import { isWithin } from '../../util/files.js';
import { birthTime, inspect } from '../../util/inspect.js';
import { askGit } from './git.js';
import { changedFiles, type Difference, describeFiles, differences } from './git-files.js';
import type { Losses, Repository } from './git-repository.js';
import { holdsUsersWork } from './ownership.js';

/** Each commit whose files are listed costs several runs of git. */
const MAX_OPENED = 20;
const SHORTEST_COMMAND_MS = 5;

export interface Commit {
  id: string;
  parents: string[];
  /** In epoch milliseconds, but only whole seconds. */
  committedAt: number;
  authoredAt: number;
}

/** What `git rev-list` finds, newest first. The revisions go by its input, since there may be very many. */
export async function listCommits(
  { cwd, line }: Repository,
  options: string[],
  revisions: string[],
): Promise<Commit[] | undefined> {
  const args = ['rev-list', '--format=%H %ct %at %P', ...options, '--stdin', '--'];
  const answer = await askGit(cwd, args, line.context, `${revisions.join('\n')}\n`);
  return answer?.split('\n').flatMap((row) => {
    const [id = '', committed, authored, ...parents] = row.trim().split(' ');
    return authored ? { id, parents, committedAt: Number(committed) * 1000, authoredAt: Number(authored) * 1000 } : [];
  });
}

/** Commands can be milliseconds apart, so the time of the object's file is better than the commit's own. */
export function isUsersCommit({ id, committedAt }: Commit, { commonDir, line: { context } }: Repository): boolean {
  const loose = inspect(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));
  if (loose) return context.isUsersTime(birthTime(loose));
  // A packed commit's time is in whole seconds. It counts as the user's if any part of that second was.
  return Array.from({ length: 101 }, (_, step) => committedAt + Math.min(step * 10, 999)).some((time) =>
    context.isUsersTime(time),
  );
}

/** What the user would lose if only `kept` held commits. `treeStays` is for a reset that leaves the files alone. */
export async function abandonCommits(
  repository: Repository,
  tips: string[],
  kept: string[],
  { treeStays }: { treeStays: boolean },
): Promise<Losses> {
  const going = await listCommits(repository, [], [...tips, ...kept.map((id) => `^${id}`)]);
  if (!going) return ['commits that git could not list'];
  const made = going.filter((commit) => isUsersCommit(commit, repository));
  const users = made.length > 0 ? made : await rewrittenFromUsers(repository, going, kept);
  if (users.length === 0) {
    const files = treeStays ? [] : await usersFilesAmong((await filesOf(repository, going)).flat(), repository);
    return [describeFiles('your changes, which the goal has committed, to', files, repository)];
  }
  if (treeStays && (await allInTree(repository, going, users))) return [];
  return [`${count(users.length, 'commit')} of yours that no other branch holds`];
}

/** The files in which a commit or stash of the goal's carries the user's work. */
export async function usersFilesAmong(files: Difference[], { line: { context } }: Repository): Promise<string[]> {
  const found: string[] = [];
  for (const { path, isAdded } of files) {
    const wasUntracked = isAdded && isWithin(context.workspace, path) && (await context.existedAtStart(path));
    if (wasUntracked || (await holdsUsersWork(path, context))) found.push(path);
  }
  return found;
}

/** A commit that the goal has amended or rebased keeps the time at which the user wrote it. */
async function rewrittenFromUsers(repository: Repository, going: Commit[], kept: string[]): Promise<Commit[]> {
  const { context } = repository.line;
  const moments = Array.from({ length: 1000 / SHORTEST_COMMAND_MS }, (_, step) => step * SHORTEST_COMMAND_MS);
  const rewritten = going.filter(
    ({ committedAt, authoredAt }) =>
      committedAt + 1000 > context.startedAt && moments.every((moment) => context.isUsersTime(authoredAt + moment)),
  );
  if (rewritten.length === 0 || kept.length === 0) return rewritten;
  const since = rewritten.reduce((oldest, { authoredAt }) => Math.min(oldest, authoredAt), Infinity);
  const originals = await listCommits(repository, [`--max-age=${since / 1000}`], kept);
  const stillHeld = new Set(originals?.map(({ authoredAt }) => authoredAt));
  return rewritten.filter(({ authoredAt }) => !stillHeld.has(authoredAt));
}

/** Whether every version of a file that the user's commits hold is the one in the working tree. */
async function allInTree(repository: Repository, going: Commit[], users: Commit[]): Promise<boolean> {
  const changed = going.length <= MAX_OPENED && (await changedFiles(repository, [], 'tracked'));
  if (!changed) return false;
  const superseded = new Set(changed);
  for (const [at, files] of (await filesOf(repository, going)).entries()) {
    if (users.some(({ id }) => id === going[at]?.id) && files.some(({ path }) => superseded.has(path))) return false;
    for (const { path } of files) superseded.add(path);
  }
  return true;
}

/** The files that each commit changes, or for very many commits, those that they change together. */
async function filesOf(repository: Repository, commits: Commit[]): Promise<Difference[][]> {
  const [newest] = commits;
  if (newest && commits.length > MAX_OPENED)
    return [await differences(repository, commits.at(-1)?.parents[0], newest.id)];
  const files: Difference[][] = [];
  for (const { id, parents } of commits)
    files.push(parents.length > 1 ? [] : await differences(repository, parents[0], id));
  return files;
}
