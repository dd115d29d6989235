import { join } from 'node:path';
import { count } from '../../../workflows/words.js';
import type { Call } from '../reading/call.js';
import { type Commit, isUsersCommit, listCommits, usersFilesAmong } from './git-commits.js';
import { changedFiles, differences, discardChanges, discardTracked, type Kind, pathspecs } from './git-files.js';
import { gitOptions, inRepository, type Losses, otherGitCalls, type Repository } from './git-repository.js';

/** A stash that exists now, or the command of the line that will make one. */
type Entry = { commit: Commit } | { push: Call };

/**
 * Stashing loses nothing, but takes the changes out of the files. Dropping loses what the stash holds. So may
 * popping one of the user's, as happens after a `git stash` that found nothing to save: its changes then pass for the goal's.
 */
export const assessStash = inRepository(
  async (repository, call) => {
    if (actionOf(call) === 'push') {
      await discardChanges(repository, ...stashedBy(call));
      return [];
    }
    const stack = await stackBefore(repository, call);
    const at = positionIn(call);
    const going = actionOf(call) === 'clear' || at === undefined ? stack : stack.slice(at, at + 1);
    const losses: Losses = [];
    let users = 0;
    for (const entry of going) {
      if (actionOf(call) === 'pop') users += Number('commit' in entry && isUsersCommit(entry.commit, repository));
      else if ('push' in entry) losses.push(...(await lostWithPush(repository, entry.push)));
      else if (await holdsUsersWork(repository, entry.commit)) users++;
    }
    return [...losses, users > 0 ? `${count(users, 'stash', 'stashes')} with changes of yours` : undefined];
  },
  (call) => /^(push|pop|drop|clear)$/.test(actionOf(call)),
  { unseenPauses: (call) => /^(drop|clear)$/.test(actionOf(call)) },
);

function actionOf({ args: [, action = 'push'] }: Call): string {
  return action === 'save' || action.startsWith('-') ? 'push' : action;
}

/** Undefined if it cannot be foreseen. */
function positionIn(call: Call): number | undefined {
  const index = /^(?:stash@\{)?(\d+)\}?$/.exec(gitOptions(call).operands[1]?.text ?? '0')?.[1];
  return index ? Number(index) : undefined;
}

function stashedBy(call: Call): [paths: string[], kind: Kind] {
  const options = gitOptions(call, 'm message');
  const paths = call.args[1] === 'save' ? [] : options.operands.slice(call.args[1] === 'push' ? 1 : 0);
  const kind = options.has('a all') ? 'ignored' : options.has('u include-untracked') ? 'untracked' : 'tracked';
  return [pathspecs(paths), kind];
}

async function stackBefore(repository: Repository, call: Call): Promise<Entry[]> {
  const commits = await listCommits(repository, ['--walk-reflogs'], ['refs/stash']);
  const stack: Entry[] = (commits ?? []).map((commit) => ({ commit }));
  for (const earlier of otherGitCalls(call, repository.line).earlier.filter(({ args }) => args[0] === 'stash')) {
    const action = actionOf(earlier);
    if (action === 'drop' || action === 'pop') stack.splice(positionIn(earlier) ?? 0, 1);
    if (action !== 'push') continue;
    // With nothing to stash, git makes no entry, and the next `drop` takes the one below.
    const isEmpty = (await changedFiles(repository, ...stashedBy(earlier)))?.length === 0;
    stack.splice(isEmpty ? stack.length : 0, 0, { push: earlier });
  }
  return stack;
}

async function lostWithPush(repository: Repository, push: Call): Promise<Losses> {
  const [paths, kind] = stashedBy(push);
  const isPlain = paths.length === 0 && kind === 'tracked';
  return isPlain ? discardTracked(repository, push) : [await discardChanges(repository, paths, kind)];
}

/** A stash that the goal made may hold changes that the user made, unless they are back in the files. */
async function holdsUsersWork(repository: Repository, stash: Commit): Promise<boolean> {
  if (isUsersCommit(stash, repository)) return true;
  const [base, , untracked] = stash.parents;
  const names = await repository.git('diff', '-z', '--name-only', '--no-renames', stash.id, '--');
  const differing = new Set(names.map((name) => join(repository.top, name)));
  const files = [
    ...(await differences(repository, base, stash.id)).filter(({ path }) => differing.has(path)),
    ...(untracked ? await differences(repository, undefined, untracked) : []),
  ];
  return (await usersFilesAmong(files, repository)).length > 0;
}
